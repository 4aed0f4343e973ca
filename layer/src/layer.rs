//! Decides what goes to the log and what to the probes.
//!
//! The layer holds the log because it cannot stand beside it. A global filter would hide things
//! from the tracer too. With per-layer filters, the registry enables a site that any layer may
//! ever want, even when all of them refuse it now, so an idle program would evaluate the fields of
//! every `trace!` and create every span.
//!
//! An event or span is *unlogged* if the log refused it, and it exists only for a tracer.

use std::any::TypeId;

use tracing_core::span::{Attributes, Id, Record};
use tracing_core::{Dispatch, Event, Interest, LevelFilter, Metadata, Subscriber};
use tracing_subscriber::filter::Filtered;
use tracing_subscriber::layer::{Context, Filter, Layer};
use tracing_subscriber::registry::LookupSpan;

use crate::level_hint::LevelHint;
use crate::probes::{self, SpanStep};
use crate::unlogged_spans::UnloggedSpans;
use crate::{text, unlogged_sites};

pub(crate) struct ProbeLayer<L, S> {
    /// The log with its own filter. Only `Filtered` can keep a span out of a layer's `Context`.
    /// Its `inner()` is the same log without that protection or its cost.
    log: Filtered<L, OnlyLogged, S>,
    log_level: LevelHint,
    unlogged_spans: UnloggedSpans,
}

/// Refuses the sites that are on only for a tracer.
struct OnlyLogged;

impl<S> Filter<S> for OnlyLogged {
    fn enabled(&self, site: &Metadata<'_>, _: &Context<'_, S>) -> bool {
        !unlogged_sites::contains(site)
    }
}

impl<L, S> ProbeLayer<L, S>
where
    L: Layer<S>,
    S: Subscriber + for<'span> LookupSpan<'span>,
{
    pub(crate) fn new(log: L) -> Self {
        Self {
            log: Filtered::new(log, OnlyLogged),
            log_level: LevelHint::new(),
            unlogged_spans: UnloggedSpans::default(),
        }
    }

    /// Asks the log for its most verbose level, which changes when its filter is reloaded.
    fn refresh_log_level(&self) -> Option<LevelFilter> {
        // A filter that is `None` says `OFF`, although it refuses nothing.
        let hint = self.log.inner().max_level_hint().filter(|hint| *hint != LevelFilter::OFF);
        self.log_level.set(hint);
        hint
    }

    /// Asks the log exactly once, since a filter that samples or counts would notice a second time.
    fn is_logged(&self, site: &Metadata<'_>, context: Context<'_, S>) -> bool {
        // What a `Debug` logs while it is formatted for a probe would not be logged otherwise.
        if !self.log_level.allows(site.level()) || text::is_formatting() {
            return false;
        }
        unlogged_sites::remove(site);
        self.log.enabled(site, context)
    }

    #[cold]
    fn enable_for_tracer(&self, site: &Metadata<'_>, context: Context<'_, S>) -> bool {
        if text::is_formatting() {
            return false;
        }
        if !site.is_span() {
            return unlogged_sites::insert(site);
        }
        if is_question(site) {
            return true;
        }
        // `OnlyLogged` now refuses the site, and the registry stores that with the new span.
        self.unlogged_spans.can_be_hidden()
            && unlogged_sites::insert(site)
            && self.log.enabled(site, context)
    }

    fn fire_event(&self, event: &Event<'_>, context: &Context<'_, S>) {
        if probes::is_event_traced(event.metadata().level()) {
            let span = self.parent(event.is_contextual(), event.parent(), context);
            probes::event(event, span.as_ref());
        }
    }

    fn fire_step(&self, step: SpanStep, id: &Id, context: &Context<'_, S>) {
        if probes::is_any_span_traced()
            && let Some(site) = context.metadata(id)
        {
            probes::span_step(step, id, site);
        }
    }

    fn parent(&self, is_implied: bool, given: Option<&Id>, context: &Context<'_, S>) -> Option<Id> {
        if is_implied { self.unlogged_spans.current(context) } else { given.cloned() }
    }
}

/// Whether this is the site of `span_enabled!`, which no span follows. Only its name tells.
fn is_question(site: &Metadata<'_>) -> bool {
    let place = site.name().strip_prefix("enabled ");
    place.zip(site.file()).is_some_and(|(place, file)| place.starts_with(file))
}

impl<L, S> Layer<S> for ProbeLayer<L, S>
where
    L: Layer<S>,
    S: Subscriber + for<'span> LookupSpan<'span>,
{
    fn on_register_dispatch(&self, dispatch: &Dispatch) {
        self.unlogged_spans.set_dispatch(dispatch);
        self.log.on_register_dispatch(dispatch);
    }

    fn on_layer(&mut self, subscriber: &mut S) {
        self.log.on_layer(subscriber);
    }

    fn register_callsite(&self, site: &'static Metadata<'static>) -> Interest {
        self.refresh_log_level();
        let interest = self.log.inner().register_callsite(site);
        // Nothing tells a program that a tracer has come, so `never` must not be cached. Nor must
        // `always`: the call of `enabled` is what replaces the thread's previous verdict.
        if probes::EXIST { Interest::sometimes() } else { interest }
    }

    fn max_level_hint(&self) -> Option<LevelFilter> {
        let hint = self.refresh_log_level();
        // Unlike `TRACE`, `None` lets the level of a global filter outside stand.
        if probes::EXIST { None } else { hint }
    }

    fn enabled(&self, site: &Metadata<'_>, context: Context<'_, S>) -> bool {
        self.is_logged(site, context.clone())
            || (probes::is_traced(site) && self.enable_for_tracer(site, context))
    }

    fn event_enabled(&self, event: &Event<'_>, context: Context<'_, S>) -> bool {
        let is_logged = !unlogged_sites::contains(event.metadata())
            && self.log.event_enabled(event, context.clone());
        // An unlogged event ends here, so that no layer gets it, wherever that layer stands.
        if !is_logged {
            self.fire_event(event, &context);
        }
        is_logged
    }

    // The log comes first wherever values are formatted, as some can be formatted only once.
    fn on_event(&self, event: &Event<'_>, context: Context<'_, S>) {
        self.log.on_event(event, context.clone());
        self.fire_event(event, &context);
    }

    fn on_new_span(&self, span: &Attributes<'_>, id: &Id, context: Context<'_, S>) {
        if unlogged_sites::contains(span.metadata()) {
            self.unlogged_spans.add(id, &context);
        }
        // `Filtered` forgets its refusal if a field's expression uses `tracing`. The log can then
        // come across the span, so it has to be told of it: some formats would panic otherwise.
        self.log.on_new_span(span, id, context.clone());
        if probes::is_any_span_traced() {
            let parent = self.parent(span.is_contextual(), span.parent(), &context);
            probes::span_new(id, span, parent.as_ref());
        }
    }

    fn on_record(&self, id: &Id, values: &Record<'_>, context: Context<'_, S>) {
        self.log.on_record(id, values, context.clone());
        if probes::is_any_span_traced()
            && let Some(site) = context.metadata(id)
        {
            probes::span_record(id, site, values);
        }
    }

    fn on_follows_from(&self, id: &Id, follows: &Id, context: Context<'_, S>) {
        self.log.on_follows_from(id, follows, context);
    }

    fn on_enter(&self, id: &Id, context: Context<'_, S>) {
        if self.unlogged_spans.is_empty() {
            self.log.inner().on_enter(id, context.clone());
        } else if !self.unlogged_spans.enter(id, &context) {
            self.log.on_enter(id, context.clone());
        }
        self.fire_step(SpanStep::Enter, id, &context);
    }

    fn on_exit(&self, id: &Id, context: Context<'_, S>) {
        self.fire_step(SpanStep::Exit, id, &context);
        if self.unlogged_spans.is_empty() {
            self.log.inner().on_exit(id, context);
        } else if !self.unlogged_spans.exit(id, &context) {
            self.log.on_exit(id, context);
        }
    }

    fn on_close(&self, id: Id, context: Context<'_, S>) {
        self.fire_step(SpanStep::Close, &id, &context);
        if self.unlogged_spans.is_empty() {
            self.log.inner().on_close(id, context);
        } else {
            self.unlogged_spans.close(&id, &context);
            self.log.on_close(id, context);
        }
    }

    fn on_id_change(&self, old: &Id, new: &Id, context: Context<'_, S>) {
        self.log.on_id_change(old, new, context);
    }

    // Layers such as OpenTelemetry's find themselves through this. It passes over `Filtered`, or
    // the subscriber would take this layer for a filtered one and ignore its interest.
    unsafe fn downcast_raw(&self, id: TypeId) -> Option<*const ()> {
        if id == TypeId::of::<Self>() {
            return Some(std::ptr::from_ref(self).cast());
        }
        // SAFETY: the log answers for its own types, and lives as long as this layer.
        unsafe { self.log.inner().downcast_raw(id) }
    }
}
