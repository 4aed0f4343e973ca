//! The log is the same without the layer, with it idle, and with it traced.

use std::sync::atomic::{AtomicUsize, Ordering};

use tracing::field::Empty;
use tracing::{Dispatch, Level, Span, debug, debug_span, info, info_span, warn};
use tracing_subscriber::filter::{LevelFilter, Targets, dynamic_filter_fn};
use tracing_subscriber::fmt::format::FmtSpan;
use tracing_subscriber::layer::Identity;
use tracing_subscriber::{Layer, Registry, prelude::*, registry, reload};
use usdt_layer::layer;
use usdt_trace::capture;

use crate::support::{DebugBy, Log, turn, values};

/// Does the things by which a tracer could change a log.
fn program() {
    let _request = info_span!("request", status = Empty).entered();
    let step = debug_span!("step", number = 1).entered();
    debug!("left out");
    info!(target: "muted", "left out by its target");
    info!("inside a span that is left out");
    info!(parent: &*step, "the child of a span that is left out");
    info_span!("inner").in_scope(|| warn!("two deep"));
    Span::current().record("status", 200);

    // This is what `in_current_span()` does for a task.
    let current = Span::current();
    let dispatch = tracing::dispatcher::get_default(Dispatch::clone);
    let task = move || {
        let _default = dispatch.set_default();
        current.in_scope(|| info!("in another thread"));
    };
    std::thread::spawn(task).join().unwrap();

    let _ = tracing::enabled!(Level::DEBUG);
    warn!("after `enabled!`");
    let _ = tracing::event_enabled!(Level::DEBUG);
    warn!("after `event_enabled!`");
    let _ = tracing::span_enabled!(Level::DEBUG);
    warn!("after `span_enabled!`");
    let _ = log::log_enabled!(log::Level::Debug);
    warn!("after `log_enabled!`");
    log::debug!("a record that is left out");
    log::info!(target: "muted", "a record that is left out by its target");
    log::info!("a record");
}

fn filter() -> Targets {
    Targets::new().with_default(Level::INFO).with_target("muted", LevelFilter::OFF)
}

/// Compares what two subscribers write to the log, and returns that.
#[track_caller]
fn same_log(
    log: &Log,
    without: impl Into<Dispatch>,
    with_layer: impl Into<Dispatch>,
    program: fn(),
) -> String {
    let _turn = turn();
    let default = without.into().set_default();
    program();
    drop(default);
    let expected = log.take();
    assert!(!expected.is_empty());

    let _default = with_layer.into().set_default();
    program();
    assert_eq!(log.take(), expected, "before the tracer");
    assert!(!capture(program).is_empty());
    assert_eq!(log.take(), expected, "under the tracer");
    program();
    assert_eq!(log.take(), expected, "after the tracer");
    expected
}

#[test]
fn with_the_steps_of_spans() {
    let log = Log::default();
    let without = registry().with(log.layer(FmtSpan::FULL)).with(filter());
    let with_layer = registry().with(layer(log.layer(FmtSpan::FULL), filter()));
    let text = same_log(&log, without, with_layer, program);
    assert!(text.contains("request{status=200}: traced::same_log: in another thread"), "{text}");
}

#[test]
fn with_layers_inside_that_have_filters_of_their_own() {
    let log = Log::default();
    let both = || {
        let warnings = log.layer(FmtSpan::FULL).with_filter(LevelFilter::WARN);
        warnings.and_then(log.layer(FmtSpan::FULL).with_filter(filter()))
    };
    let with_layer = registry().with(layer(both(), filter()));
    same_log(&log, registry().with(both()).with(filter()), with_layer, program);
}

#[test]
fn with_a_filtered_layer_outside_in_either_order() {
    let log = Log::default();
    let alone = || registry().with(log.layer(FmtSpan::FULL).with_filter(filter()));
    let without = || alone().with(filter());
    let before = alone().with(layer(Identity::new(), filter()));
    same_log(&log, without(), before, program);
    let after = registry()
        .with(layer(Identity::new(), filter()))
        .with(log.layer(FmtSpan::FULL).with_filter(filter()));
    same_log(&log, without(), after, program);
}

#[test]
fn with_a_plain_layer_outside_in_either_order() {
    let program = || {
        let _spans = (info_span!("request").entered(), debug_span!("step").entered());
        debug!("left out");
        info!("logged");
    };
    let log = Log::default();
    let without = || registry().with(log.layer(FmtSpan::NONE)).with(filter());
    let before = registry().with(log.layer(FmtSpan::NONE)).with(layer(Identity::new(), filter()));
    same_log(&log, without(), before, program);
    let after = registry().with(layer(Identity::new(), filter())).with(log.layer(FmtSpan::NONE));
    same_log(&log, without(), after, program);
}

#[test]
fn with_a_filter_that_samples() {
    let every_other = || {
        let calls = AtomicUsize::new(0);
        dynamic_filter_fn(move |_, _| calls.fetch_add(1, Ordering::Relaxed).is_multiple_of(2))
    };
    let log = Log::default();
    let without = registry().with(log.layer(FmtSpan::NONE).and_then(every_other()));
    let with_layer = registry().with(layer(log.layer(FmtSpan::NONE), every_other()));
    let text = same_log(&log, without, with_layer, || (0..4).for_each(|number| info!(number)));
    assert_eq!(text.lines().count(), 2);
}

#[test]
fn with_no_filter() {
    let log = Log::default();
    let with_layer = registry().with(layer(log.layer(FmtSpan::FULL), None::<Targets>));
    same_log(&log, registry().with(log.layer(FmtSpan::FULL)), with_layer, program);
}

#[test]
fn with_fields_whose_expressions_use_tracing() {
    fn uses_tracing() -> u32 {
        debug_span!("nested").in_scope(|| debug!("nested"));
        let _ = (tracing::enabled!(Level::INFO), tracing::span_enabled!(Level::DEBUG));
        0
    }
    let program = || {
        info!(value = uses_tracing(), "logged");
        debug!(value = uses_tracing(), "left out");
        debug_span!("left_out", value = uses_tracing()).in_scope(|| info!("logged"));
    };
    let log = Log::default();
    let without = registry().with(log.layer(FmtSpan::ACTIVE)).with(filter());
    let with_layer = registry().with(layer(log.layer(FmtSpan::ACTIVE), filter()));
    assert_eq!(same_log(&log, without, with_layer, program).lines().count(), 2);
}

#[test]
fn a_span_that_outlives_its_tracer_stays_out() {
    let (_turn, log) = (turn(), Log::default());
    let _default = registry().with(layer(log.layer(FmtSpan::FULL), filter())).set_default();
    let mut span = Span::none();
    capture(|| span = debug_span!("long"));
    assert!(!span.is_disabled());
    span.in_scope(|| info!("alone"));
    drop(span);
    assert_eq!(log.take(), " INFO traced::same_log: alone\n");
}

#[test]
fn a_reloaded_filter_takes_over_a_site_from_the_tracer() {
    let (_turn, log) = (turn(), Log::default());
    let (filter, handle) = reload::Layer::new(LevelFilter::INFO);
    let _default = registry().with(layer(log.layer(FmtSpan::NONE), filter)).set_default();
    let site = |number: u32| debug!(number);
    assert_eq!(capture(|| site(1)).len(), 1);
    handle.reload(LevelFilter::DEBUG).unwrap();
    site(2);
    handle.reload(LevelFilter::INFO).unwrap();
    site(3);
    assert_eq!(log.take(), "DEBUG traced::same_log: number=2\n");
}

#[test]
fn layers_inside_can_be_found_by_their_type() {
    let subscriber = registry().with(layer::<Registry, _, _>(Identity::new(), filter()));
    assert!(subscriber.downcast_ref::<Identity>().is_some());
}

#[test]
#[should_panic = "does not currently support filters"]
fn a_finished_subscriber_with_its_own_filter_is_refused() {
    let _ = tracing_subscriber::fmt().finish().with(layer(Identity::new(), filter()));
}

// Only a global subscriber is entered again from within itself, and only while no thread has
// another. This is the one test that sets it.
#[test]
fn a_debug_that_logs_does_so_only_for_the_log() {
    let (_turn, log) = (turn(), Log::default());
    let subscriber = registry().with(layer(log.layer(FmtSpan::NONE), filter()));
    tracing::subscriber::set_global_default(subscriber).unwrap();
    let value = DebugBy(|formatter| {
        info!("nested");
        formatter.write_str("noisy")
    });
    let events = capture(|| {
        debug!(?value, "left out");
        info!(?value, "logged");
    });
    assert_eq!(values(&events, "message"), ["left out", "nested", "logged"]);
    let expected = " INFO traced::same_log: nested\n INFO traced::same_log: logged value=noisy\n";
    assert_eq!(log.take(), expected);
}
