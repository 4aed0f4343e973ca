//! The probes, and the tests of their semaphores.
//!
//! No probe or test is generic or inlined. Each probe thus has one site, and its tests stay in the
//! same binary as that site, even in a Rust `dylib`.

use std::ffi::CString;

use tracing_core::span::{Attributes, Id, Record};
use tracing_core::{Event, Level, Metadata};
use usdt_sys::{enabled, probe_lazy};

use crate::fields::{EventParts, Fields};
use crate::text::Text;

/// Whether `usdt-sys` emits probes for this target, and with its features.
pub(crate) const EXIST: bool = usdt_sys::__private::HAS_PROBES;

/// What happens to a span without any new values.
pub(crate) enum SpanStep {
    Enter,
    Exit,
    Close,
}

#[inline]
pub(crate) fn is_traced(site: &Metadata<'_>) -> bool {
    if site.is_span() { is_any_span_traced() } else { is_event_traced(site.level()) }
}

/// Each level has its own probe, so that a tracer of `debug!` does not pay for `trace!`.
#[cfg_attr(target_os = "linux", inline(never))]
pub(crate) fn is_event_traced(level: &Level) -> bool {
    match *level {
        Level::ERROR => enabled!(tracing, event_error),
        Level::WARN => enabled!(tracing, event_warn),
        Level::INFO => enabled!(tracing, event_info),
        Level::DEBUG => enabled!(tracing, event_debug),
        Level::TRACE => enabled!(tracing, event_trace),
    }
}

#[cfg_attr(target_os = "linux", inline(never))]
pub(crate) fn is_any_span_traced() -> bool {
    enabled!(tracing, span_new)
        || enabled!(tracing, span_record)
        || enabled!(tracing, span_enter)
        || enabled!(tracing, span_exit)
        || enabled!(tracing, span_close)
}

#[inline(never)]
pub(crate) fn event(event: &Event<'_>, span: Option<&Id>) {
    let EventParts { target, message, fields, file, line, .. } = EventParts::of(event);
    let [target, message, fields, file] = [target, message, fields.0, file].map(Text::finish);
    let span = span.map_or(0, Id::into_u64);
    macro_rules! fire {
        ($probe:ident) => {
            probe_lazy!(tracing, $probe, target, message, fields, span, file, line)
        };
    }
    match *event.metadata().level() {
        Level::ERROR => fire!(event_error),
        Level::WARN => fire!(event_warn),
        Level::INFO => fire!(event_info),
        Level::DEBUG => fire!(event_debug),
        Level::TRACE => fire!(event_trace),
    };
}

/// Fires a probe with the arguments that all those of spans start with, and then any others.
macro_rules! span_probe {
    ($probe:ident, $id:ident, $site:expr $(, $($others:tt)*)?) => {
        probe_lazy!(
            tracing,
            $probe,
            id = $id.into_u64(),
            name = c_string($site.name()),
            target = c_string($site.target()),
            level = c_string($site.level().as_str())
            $(, $($others)*)?
        )
    };
}

#[inline(never)]
pub(crate) fn span_new(id: &Id, span: &Attributes<'_>, parent: Option<&Id>) {
    let values = Record::new(span.values());
    let parent = parent.map_or(0, Id::into_u64);
    span_probe!(span_new, id, span.metadata(), fields = formatted(&values), parent);
}

#[inline(never)]
pub(crate) fn span_record(id: &Id, site: &Metadata<'_>, values: &Record<'_>) {
    span_probe!(span_record, id, site, fields = formatted(values));
}

#[inline(never)]
pub(crate) fn span_step(step: SpanStep, id: &Id, site: &Metadata<'_>) {
    match step {
        SpanStep::Enter => span_probe!(span_enter, id, site),
        SpanStep::Exit => span_probe!(span_exit, id, site),
        SpanStep::Close => span_probe!(span_close, id, site),
    };
}

fn c_string(text: &str) -> CString {
    Text::from(text).finish()
}

fn formatted(values: &Record<'_>) -> CString {
    let mut fields = Fields::default();
    values.record(&mut fields);
    fields.0.finish()
}
