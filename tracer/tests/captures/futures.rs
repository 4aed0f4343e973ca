//! A closure that only makes a future is refused, and every other closure is taken.

use std::panic::{UnwindSafe, catch_unwind};
use std::pin::Pin;

use usdt_sys::probe;
use usdt_trace::{Event, capture, try_capture};

async fn serve() {
    probe!(app, served);
}

/// Such a wrapper has no bound that could tell of futures.
fn wrapper<T>(body: impl FnOnce() -> T) -> Vec<Event> {
    capture::<T>(body)
}

#[track_caller]
fn assert_refused<T>(test: impl FnOnce() -> T + UnwindSafe) {
    let panic = catch_unwind(test).err().expect("the future should be refused");
    let message = panic.downcast_ref::<&str>().unwrap();
    assert!(message.contains("returns a future") && message.contains("Capture::start()"));
}

#[test]
fn a_future_that_would_never_run_is_refused_with_the_remedy() {
    assert_refused(|| capture(async || probe!(app, served)));
    assert_refused(|| capture(|| async { probe!(app, served) }));
    assert_refused(|| capture(serve));
    assert_refused(|| capture(|| Box::pin(serve()) as Pin<Box<dyn Future<Output = ()>>>));
    assert_refused(|| try_capture(serve));
    assert_refused(|| wrapper(serve));
}

#[test]
fn what_only_looks_like_a_future_is_taken() {
    fn fire_and_return<T>(value: T) {
        let events = wrapper(|| {
            probe!(app, fired);
            value
        });
        assert_eq!(events, ["app:fired"]);
    }
    fire_and_return(|| 1);
    fire_and_return(async || 1);
    fire_and_return(Box::pin(1));
    fire_and_return(std::marker::PhantomPinned);
}

#[tokio::test]
async fn the_handle_of_a_spawned_task_is_taken() {
    let (task, events) = try_capture(|| {
        probe!(app, spawning);
        tokio::spawn(async { 7 })
    })
    .unwrap();
    assert_eq!(events, ["app:spawning"]);
    assert_eq!(task.await.unwrap(), 7);
}
