//! What a tracer sees.

use tracing::field::Empty;
use tracing::{debug, debug_span, error, info, info_span, trace, trace_span, warn};
use tracing_subscriber::filter::LevelFilter;
use tracing_subscriber::fmt::format::FmtSpan;
use tracing_subscriber::{prelude::*, registry};
use usdt_trace::{Event, capture};

use crate::support::{DebugBy, Log, turn, values};

/// Runs the test with the layer around a log of level `INFO`.
fn with_layer<T>(test: impl FnOnce() -> T) -> T {
    let _turn = turn();
    let layer = usdt_layer::layer(Log::default().layer(FmtSpan::NONE), LevelFilter::INFO);
    let _default = registry().with(layer).set_default();
    test()
}

fn traced(program: impl FnOnce()) -> Vec<Event> {
    with_layer(|| capture(program))
}

fn names(events: &[Event]) -> Vec<&str> {
    events.iter().map(Event::name).collect()
}

#[test]
fn an_event_has_its_text_and_its_place() {
    let line = line!() + 1;
    let events = traced(|| debug!(target: "db", rows = 3_u64, table = "users", "read {}", "é"));
    let (fields, file) = (r#"rows=3 table="users""#.into(), file!().into());
    let arguments = ["db".into(), "read é".into(), fields, 0.into(), file, line.into()];
    assert_eq!(events, [("tracing:event_debug", arguments)]);
    let labels: Vec<_> = events[0].labels().collect();
    assert_eq!(labels, ["target", "message", "fields", "span", "file", "line"]);
}

#[test]
fn each_level_has_a_probe() {
    let events = traced(|| {
        error!("a");
        warn!("b");
        info!("c");
        debug!("d");
        trace!(message = "e");
    });
    let expected = ["event_error", "event_warn", "event_info", "event_debug", "event_trace"];
    assert_eq!(names(&events), expected);
    assert_eq!(values(&events, "message"), ["a", "b", "c", "d", "e"]);
}

#[test]
fn a_record_of_the_log_crate_has_its_own_origin() {
    let line = line!() + 1;
    let events = traced(|| log::debug!(target: "old", "{} rows", 3));
    let arguments =
        ["old".into(), "3 rows".into(), "".into(), 0.into(), file!().into(), line.into()];
    assert_eq!(events, [("tracing:event_debug", arguments)]);
}

#[test]
fn a_span_is_followed_from_creation_to_close() {
    let events = traced(|| {
        let span = trace_span!(target: "db", "query", sql = "SELECT 1", rows = Empty);
        span.in_scope(|| span.record("rows", 1));
    });
    assert_eq!(
        names(&events),
        ["span_new", "span_enter", "span_record", "span_exit", "span_close"]
    );
    for event in &events {
        assert_eq!(
            event.args[..4],
            [events[0][0].clone(), "query".into(), "db".into(), "TRACE".into()]
        );
    }
    assert_eq!(values(&events, "fields"), [r#"sql="SELECT 1""#, "rows=1"]);
}

#[test]
fn parents_are_the_innermost_span_whether_logged_or_not() {
    let mut ids = Vec::new();
    let events = traced(|| {
        let outer = info_span!("outer").entered();
        let middle = debug_span!("middle").entered();
        let inner = info_span!("inner").entered();
        ids.extend([&outer, &middle, &inner].map(|span| span.id().unwrap().into_u64()));
        info!("in inner");
        debug!(parent: &*middle, "given");
        debug!(parent: None, "root");
        drop(inner);
        info!("in middle");
        drop(middle);
        debug!("in outer");
    });
    assert_eq!(values(&events, "parent"), [0, ids[0], ids[1]]);
    assert_eq!(values(&events, "span"), [ids[2], ids[1], 0, ids[1], ids[0]]);
}

#[test]
fn a_tracer_comes_and_goes_at_a_site_that_has_run() {
    let site = |evaluations: &mut u32| {
        debug!(
            count = {
                *evaluations += 1;
                *evaluations
            }
        )
    };
    with_layer(|| {
        let mut evaluations = 0;
        for expected in ["count=1", "count=2"] {
            site(&mut evaluations);
            assert_eq!(values(&capture(|| site(&mut evaluations)), "fields"), [expected]);
        }
    });
}

#[test]
fn of_the_spans_from_before_the_tracer_only_the_logged_exist() {
    let events = with_layer(|| {
        let spans = (debug_span!("unlogged").entered(), info_span!("logged").entered());
        capture(|| drop(spans))
    });
    assert_eq!(names(&events), ["span_exit", "span_close"]);
    assert_eq!(values(&events, "name"), ["logged", "logged"]);
}

#[test]
fn a_span_left_between_two_tracers_is_no_longer_current() {
    let events = with_layer(|| {
        let mut span = None;
        let first = capture(|| span = Some(debug_span!("long").entered()));
        assert_eq!(names(&first), ["span_new", "span_enter"]);
        drop(span);
        capture(|| debug!("after"))
    });
    assert_eq!(values(&events, "span"), [0]);
}

#[test]
fn text_is_never_cut_without_a_mark() {
    let (fits, too_long) = ("a".repeat(4095), format!("a{}", "é".repeat(3000)));
    let events = traced(|| {
        debug!("{fits}");
        debug!("{too_long}");
        debug!("before\0after");
    });
    let cut = format!("a{}...", "é".repeat(2045));
    assert_eq!(values(&events, "message"), [fits.as_str(), cut.as_str(), r"before\0after"]);
}

#[test]
fn a_faulty_debug_is_marked_and_the_program_goes_on() {
    let fails = DebugBy(|formatter| formatter.write_str("half").and(Err(std::fmt::Error)));
    let panics = DebugBy(|_| panic!("this panic is expected"));
    let events = traced(|| {
        debug!(?fails, ?panics, last = 1);
        debug!(next = 2);
    });
    assert_eq!(
        values(&events, "fields"),
        ["fails=half<failed> panics=<panicked> last=1", "next=2"]
    );
}

#[test]
fn code_behind_a_question_runs_for_a_tracer() {
    let answers = || {
        let level = tracing::enabled!(tracing::Level::DEBUG);
        [level, tracing::span_enabled!(tracing::Level::DEBUG), log::log_enabled!(log::Level::Debug)]
    };
    with_layer(|| {
        capture(|| assert_eq!(answers(), [true; 3]));
        assert_eq!(answers(), [false; 3]);
    });
}

#[test]
fn a_global_filter_outside_limits_the_tracer() {
    let _turn = turn();
    let program = || {
        debug!("seen");
        trace!("unseen");
    };
    let log = Log::default();
    let before = registry()
        .with(LevelFilter::DEBUG)
        .with(usdt_layer::layer(log.layer(FmtSpan::NONE), LevelFilter::INFO));
    let events = tracing::subscriber::with_default(before, || capture(program));
    assert_eq!(values(&events, "message"), ["seen"]);
    let after = registry()
        .with(usdt_layer::layer(log.layer(FmtSpan::NONE), LevelFilter::INFO))
        .with(LevelFilter::DEBUG);
    let events = tracing::subscriber::with_default(after, || capture(program));
    assert_eq!(values(&events, "message"), ["seen"]);
}
