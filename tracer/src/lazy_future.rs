//! Tells whether a type is a future that does nothing until it is awaited.
//!
//! A bound cannot say "not a future", and any new bound on `capture` would break the generic
//! functions that call it. So the question is asked at run time, through the one thing that tells
//! generic code whether a trait is implemented: [`Iterator::fuse`] is documented to do nothing to an
//! iterator that implements [`FusedIterator`].

use std::iter::FusedIterator;
use std::marker::PhantomData;

/// An `async` block or function is never `Unpin`, unless it is boxed in a `Pin`. Other futures are
/// let through, as most are handles of work that is under way, such as a spawned task's.
pub(crate) fn is_lazy_future<T>() -> bool {
    let is_pinned = std::any::type_name::<T>().starts_with("core::pin::Pin<");
    holds::<IsFuture<T>>() && (is_pinned || !holds::<IsUnpin<T>>())
}

struct IsFuture<T>(PhantomData<T>);
struct IsUnpin<T>(PhantomData<T>);

/// An iterator that ends, and then has items after all. It claims to be fused only if `Claim` holds.
struct Resuming<Claim> {
    has_ended: bool,
    claim: PhantomData<Claim>,
}

impl<T: Future> FusedIterator for Resuming<IsFuture<T>> {}
impl<T: Unpin> FusedIterator for Resuming<IsUnpin<T>> {}

impl<Claim> Iterator for Resuming<Claim> {
    type Item = ();

    fn next(&mut self) -> Option<()> {
        std::mem::replace(&mut self.has_ended, true).then_some(())
    }
}

/// The item after the end gets through only if `fuse` has trusted the iterator.
fn holds<Claim>() -> bool {
    let mut fused = Resuming::<Claim> { has_ended: false, claim: PhantomData }.fuse();
    fused.next();
    fused.next().is_some()
}
