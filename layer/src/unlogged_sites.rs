//! The sites that were on only for a tracer when this thread last came to them.
//!
//! A site is first asked about, then its fields are evaluated, and then it is dispatched. Meanwhile
//! the tracer may leave, or a field's expression may log, so the verdict is kept for each site.

use std::cell::{Cell, RefCell};
use std::collections::HashSet;

use tracing_core::Metadata;
use tracing_core::callsite::Identifier;

thread_local! {
    static SITES: RefCell<HashSet<Identifier>> = RefCell::default();
    /// Keeps an untraced thread away from `SITES`, whose first use registers a destructor.
    static HAS_SITES: Cell<bool> = const { Cell::new(false) };
}

/// Returns false if the thread is ending, and can no longer keep the verdict.
pub(crate) fn insert(site: &Metadata<'_>) -> bool {
    HAS_SITES.set(true);
    SITES.try_with(|sites| sites.borrow_mut().insert(site.callsite())).is_ok()
}

#[inline]
pub(crate) fn remove(site: &Metadata<'_>) {
    if HAS_SITES.get() {
        // A thread that is ending has dropped them all.
        let _ = SITES.try_with(|sites| sites.borrow_mut().remove(&site.callsite()));
    }
}

#[inline]
pub(crate) fn contains(site: &Metadata<'_>) -> bool {
    HAS_SITES.get() && SITES.try_with(|sites| sites.borrow().contains(&site.callsite())) == Ok(true)
}
