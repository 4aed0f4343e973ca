//! A [`tracing_subscriber`] layer that fires USDT probes for events and spans. A tracer can attach
//! at any time and see those that the log leaves out, while the log stays as it was.
//!
//! ```
//! use tracing_subscriber::{filter::LevelFilter, fmt, prelude::*};
//!
//! // In place of `.with(fmt::layer()).with(LevelFilter::INFO)`.
//! tracing_subscriber::registry().with(usdt_layer::layer(fmt::layer(), LevelFilter::INFO)).init();
//!
//! tracing::debug!(rows = 3, "only a tracer sees this");
//! ```
//!
//! The provider is `tracing`. `span`, `line`, `id` and `parent` are numbers, and the other arguments
//! are C strings.
//!
//! | Probe | Arguments |
//! |---|---|
//! | `event_error`, `event_warn`, `event_info`, `event_debug`, `event_trace` | `target`, `message`, `fields`, `span`, `file`, `line` |
//! | `span_new` | `id`, `name`, `target`, `level`, `fields`, `parent` |
//! | `span_record` | `id`, `name`, `target`, `level`, `fields` |
//! | `span_enter`, `span_exit`, `span_close` | `id`, `name`, `target`, `level` |
//!
//! usdt-kit's `docs/layer.md` is the guide, and has the limits.

mod fields;
mod layer;
mod level_hint;
mod probes;
mod text;
mod unlogged_sites;
mod unlogged_spans;

use tracing_core::Subscriber;
use tracing_subscriber::layer::{Filter, Layer};
use tracing_subscriber::registry::LookupSpan;

/// Stands in for `.with(log).with(filter)`, and fires probes for events and spans whether or not
/// `filter` lets them into `log`.
///
/// - `log` is every layer that records something; join several with [`Layer::and_then`]. A layer
///   that is left outside gets no more events than before, but it is told of the spans that a
///   tracer turns on.
/// - `filter` is the global filter, such as an `EnvFilter`, `Targets` or a `LevelFilter`. A global
///   filter that is left outside limits the tracer too.
///
/// While nothing is attached, the layer formats and allocates nothing, and what `filter` refuses is
/// not evaluated. Refusing takes some tens of nanoseconds, as the answer can no longer be cached.
/// On targets without probes it is cached as before.
///
/// # Panics
/// When added to a subscriber that does not support per-layer filters, as that of
/// `fmt().finish()` does not. Start from [`tracing_subscriber::registry()`].
pub fn layer<S, L, F>(log: L, filter: F) -> impl Layer<S>
where
    S: Subscriber + for<'span> LookupSpan<'span>,
    L: Layer<S>,
    // `Filter` is asked for only so that swapped arguments do not compile.
    F: Layer<S> + Filter<S>,
{
    layer::ProbeLayer::new(log.and_then(filter))
}
