//! Keeps the handler from recording the probes that our own code fires, which could deadlock.

use std::cell::Cell;

thread_local! {
    static IS_SHIELDED: Cell<bool> = const { Cell::new(false) };
}

/// Runs our own code, in which a probe, as in a custom allocator, is passed over.
pub(super) fn shielded<T>(work: impl FnOnce() -> T) -> T {
    let before = IS_SHIELDED.replace(true);
    let result = work();
    IS_SHIELDED.set(before);
    result
}

pub(super) fn is_shielded() -> bool {
    IS_SHIELDED.get()
}
