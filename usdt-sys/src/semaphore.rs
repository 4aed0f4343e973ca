//! Semaphores that several probes share.

/// A counter of the tracers attached to a set of probes. Declare one with
/// [`semaphore!`](crate::semaphore!) and test it with [`enabled!`](crate::enabled!).
#[derive(Debug)]
#[repr(C)]
pub struct Semaphore {
    // Only assembly reads it, but the kernel writes it at any time.
    count: core::sync::atomic::AtomicU16,
}

/// Declares a semaphore that several probes share.
///
/// ```
/// use usdt_sys::{enabled, probe, probe_lazy, semaphore};
///
/// semaphore! {
///     /// Set while any collection probe is traced.
///     pub static COLLECTING = gc;
/// }
///
/// let started = enabled!(semaphore = COLLECTING).then(std::time::Instant::now);
/// probe!(semaphore = COLLECTING, gc, begin);
/// if let Some(started) = started {
///     probe_lazy!(semaphore = COLLECTING, gc, end, pause = started.elapsed());
/// }
/// ```
///
/// The name after `=` identifies it within one executable or shared library: declarations with the
/// same name, in any crate, and `USDT_DEFINE_SEMA(gc)` in C are one semaphore.
///
/// A probe has one semaphore, so name it at each of the probe's sites. `enabled!(gc, begin)` tests
/// the probe's own, which is then unused.
#[macro_export]
macro_rules! semaphore {
    ($($(#[$attribute:meta])* $visibility:vis static $item:ident = $name:ident;)+) => {$(
        const _: () = $crate::__private::check_name(::core::stringify!($name));
        // Each site and test defines the symbol, so it exists wherever it is needed.
        unsafe extern "C" {
            $(#[$attribute])*
            #[link_name = ::core::concat!("usdt.sema.", ::core::stringify!($name))]
            $visibility static $item: $crate::Semaphore;
        }
    )+};
}
