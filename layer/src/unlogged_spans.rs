//! Keeps the spans that exist only for a tracer from becoming the program's current span.
//!
//! If one did, `Span::current().record(..)` and `in_current_span()` would take it for the log's
//! span, and the log would change. So each is taken off the registry's stack as soon as it is
//! entered, and is kept on a stack that only the probes read.

use std::cell::RefCell;
use std::sync::OnceLock;
use std::sync::atomic::{AtomicUsize, Ordering};

use tracing_core::dispatcher::WeakDispatch;
use tracing_core::span::Id;
use tracing_core::{Dispatch, Subscriber};
use tracing_subscriber::Registry;
use tracing_subscriber::layer::Context;
use tracing_subscriber::registry::LookupSpan;

/// Marks a span, among its extensions.
struct Unlogged;

struct Entered {
    id: Id,
    /// The log's current span at that time. While another is current, that one lies deeper.
    within: Option<Id>,
}

thread_local! {
    static ENTERED: RefCell<Vec<Entered>> = const { RefCell::new(Vec::new()) };
}

#[derive(Default)]
pub(crate) struct UnloggedSpans {
    /// How many are open. Whoever holds one has seen it counted, so relaxed ordering is enough.
    open: AtomicUsize,
    /// The way to the registry's stack, which a `Context` does not offer.
    dispatch: OnceLock<WeakDispatch>,
}

impl UnloggedSpans {
    pub(crate) fn set_dispatch(&self, dispatch: &Dispatch) {
        if dispatch.is::<Registry>() {
            self.dispatch.get_or_init(|| dispatch.downgrade());
        }
    }

    pub(crate) fn can_be_hidden(&self) -> bool {
        self.dispatch.get().is_some()
    }

    #[inline]
    pub(crate) fn is_empty(&self) -> bool {
        self.open.load(Ordering::Relaxed) == 0
    }

    pub(crate) fn add<S>(&self, id: &Id, context: &Context<'_, S>)
    where
        S: Subscriber + for<'span> LookupSpan<'span>,
    {
        if let Some(span) = context.span(id) {
            span.extensions_mut().replace(Unlogged);
            self.open.fetch_add(1, Ordering::Relaxed);
        }
    }

    /// Returns whether the span is unlogged, and does nothing if not.
    pub(crate) fn enter<S>(&self, id: &Id, context: &Context<'_, S>) -> bool
    where
        S: Subscriber + for<'span> LookupSpan<'span>,
    {
        if !is_unlogged(id, context) {
            return false;
        }
        // The real exit will not find the span on the stack, which the registry allows.
        if let Some(dispatch) = self.dispatch.get().and_then(WeakDispatch::upgrade)
            && let Some(registry) = dispatch.downcast_ref::<Registry>()
        {
            registry.exit(id);
        }
        let entered = Entered { id: id.clone(), within: context.current_span().id().cloned() };
        // In a thread that is ending, probes name the log's span instead.
        let _ = ENTERED.try_with(|stack| stack.borrow_mut().push(entered));
        true
    }

    /// Returns whether the span is unlogged, and does nothing if not.
    pub(crate) fn exit<S>(&self, id: &Id, context: &Context<'_, S>) -> bool
    where
        S: Subscriber + for<'span> LookupSpan<'span>,
    {
        if !is_unlogged(id, context) {
            return false;
        }
        let _ = ENTERED.try_with(|stack| {
            let mut stack = stack.borrow_mut();
            // Spans may be left in any order.
            if let Some(place) = stack.iter().rposition(|entered| entered.id == *id) {
                stack.remove(place);
            }
        });
        true
    }

    pub(crate) fn close<S>(&self, id: &Id, context: &Context<'_, S>)
    where
        S: Subscriber + for<'span> LookupSpan<'span>,
    {
        if is_unlogged(id, context) {
            self.open.fetch_sub(1, Ordering::Relaxed);
        }
    }

    /// The innermost span of this thread, logged or not.
    pub(crate) fn current<S: Subscriber>(&self, context: &Context<'_, S>) -> Option<Id> {
        let logged = context.current_span().id().cloned();
        let unlogged = ENTERED.try_with(|stack| {
            let stack = stack.borrow();
            stack.last().filter(|last| last.within == logged).map(|last| last.id.clone())
        });
        unlogged.ok().flatten().or(logged)
    }
}

fn is_unlogged<S>(id: &Id, context: &Context<'_, S>) -> bool
where
    S: Subscriber + for<'span> LookupSpan<'span>,
{
    context.span(id).is_some_and(|span| span.extensions().get::<Unlogged>().is_some())
}
