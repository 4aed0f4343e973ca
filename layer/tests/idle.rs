//! What the layer costs with nothing attached. A capture would turn on the semaphores of the whole
//! process, so this binary has none.

use std::alloc::{GlobalAlloc, Layout, System};
use std::cell::Cell;
use std::{fmt, io};

use tracing::{Dispatch, Level, debug, debug_span, info, info_span, trace};
use tracing_subscriber::filter::{LevelFilter, Targets};
use tracing_subscriber::{Layer, prelude::*, registry};

#[derive(Clone, Copy, Debug, PartialEq)]
struct Work {
    allocations: usize,
    evaluations: usize,
    formattings: usize,
}

const NO_WORK: Work = Work { allocations: 0, evaluations: 0, formattings: 0 };

thread_local! {
    static WORK: Cell<Work> = const { Cell::new(NO_WORK) };
}

fn count(counter: fn(&mut Work) -> &mut usize) {
    let mut work = WORK.get();
    *counter(&mut work) += 1;
    WORK.set(work);
}

struct CountingAllocator;

// SAFETY: the system's allocator does the work, and counting does not allocate.
unsafe impl GlobalAlloc for CountingAllocator {
    unsafe fn alloc(&self, layout: Layout) -> *mut u8 {
        count(|work| &mut work.allocations);
        // SAFETY: the caller keeps to the same contract.
        unsafe { System.alloc(layout) }
    }

    unsafe fn dealloc(&self, pointer: *mut u8, layout: Layout) {
        // SAFETY: the caller keeps to the same contract.
        unsafe { System.dealloc(pointer, layout) }
    }
}

#[global_allocator]
static ALLOCATOR: CountingAllocator = CountingAllocator;

struct Counted;

impl fmt::Debug for Counted {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        count(|work| &mut work.formattings);
        formatter.write_str("counted")
    }
}

fn counted() -> Counted {
    count(|work| &mut work.evaluations);
    Counted
}

fn left_out() {
    let span = debug_span!("by_level", value = ?counted()).entered();
    assert!(span.is_disabled());
    assert!(info_span!(target: "muted", "by_target", value = ?counted()).is_disabled());
    debug!(value = ?counted());
    trace!("{:?}", counted());
    info!(target: "muted", value = ?counted());
    assert!(!tracing::enabled!(Level::DEBUG) && !tracing::span_enabled!(Level::DEBUG));
    assert!(!log::log_enabled!(log::Level::Debug));
    log::debug!("{Counted:?}");
}

fn logged() {
    let span = info_span!("request", value = ?counted(), later = tracing::field::Empty).entered();
    span.record("later", tracing::field::debug(counted()));
    info!(value = ?counted());
    log::info!("{:?}", counted());
}

fn work_of(dispatch: impl Into<Dispatch>, program: fn()) -> Work {
    let _default = dispatch.into().set_default();
    // The first run fills the buffers and pools of the log and the registry.
    program();
    WORK.set(NO_WORK);
    program();
    WORK.get()
}

fn sink<S>() -> impl Layer<S>
where
    S: tracing::Subscriber + for<'span> registry::LookupSpan<'span>,
{
    tracing_subscriber::fmt::layer().with_writer(io::sink)
}

fn filter() -> Targets {
    Targets::new().with_default(Level::INFO).with_target("muted", LevelFilter::OFF)
}

// This is one test, as subscribers that exist at the same time share the cache of interest.
#[test]
fn an_idle_layer_adds_no_work() {
    let with_layer = || registry().with(usdt_layer::layer(sink(), filter()));
    let without = || registry().with(sink()).with(filter());

    assert_eq!(work_of(without(), left_out), NO_WORK);
    assert_eq!(work_of(with_layer(), left_out), NO_WORK);

    let usual = work_of(without(), logged);
    assert_eq!((usual.evaluations, usual.formattings), (4, 4));
    assert!(usual.allocations > 0);
    assert_eq!(work_of(with_layer(), logged), usual);

    // Not even a new thread's first visit to a site allocates.
    let dispatch = Dispatch::new(with_layer());
    let first_visit = std::thread::spawn(move || {
        let _default = dispatch.set_default();
        WORK.set(NO_WORK);
        debug!(value = ?counted());
        drop(debug_span!("first", value = ?counted()));
        WORK.get()
    });
    assert_eq!(first_visit.join().unwrap(), NO_WORK);

    // A global filter outside keeps the levels beyond it as cheap as they were.
    let _default = with_layer().with(LevelFilter::DEBUG).set_default();
    assert_eq!(LevelFilter::current(), LevelFilter::DEBUG);
}
