//! `Capture::start`.

use std::sync::mpsc;
use std::thread;

use usdt_sys::{probe, probe_lazy};
use usdt_trace::Capture;

fn timer_slack() -> libc::c_int {
    // SAFETY: this request takes no pointer.
    unsafe { libc::prctl(libc::PR_GET_TIMERSLACK, 0, 0, 0, 0) }
}

#[tokio::test]
async fn a_tokio_test_is_seen_with_its_tasks_and_its_blocking_work() {
    let capture = Capture::start();
    probe!(app, before);
    tokio::task::yield_now().await;
    tokio::spawn(async { probe_lazy!(app, task, id = 1) }).await.unwrap();
    tokio::task::spawn_blocking(|| probe!(app, blocking)).await.unwrap();
    assert_eq!(capture.finish(), ["app:before", "app:task id=1", "app:blocking"]);
}

#[tokio::test]
async fn a_spawned_task_can_hold_one_across_await() {
    let task = tokio::spawn(async {
        let capture = Capture::start();
        tokio::task::yield_now().await;
        probe!(app, resumed);
        capture.finish()
    });
    assert_eq!(task.await.unwrap(), ["app:resumed"]);
}

#[test]
fn captures_may_end_out_of_order() {
    let slack = timer_slack();
    let first = Capture::start();
    probe!(order, one);
    let second = Capture::start();
    probe!(order, two);
    assert_eq!(first.finish(), ["order:one", "order:two"]);
    thread::spawn(|| probe!(order, three)).join().unwrap();
    assert_eq!(second.finish(), ["order:two", "order:three"]);
    assert_eq!(timer_slack(), slack);
}

#[test]
fn ending_one_on_another_thread_disturbs_the_captures_of_neither() {
    let (send, receive) = mpsc::channel::<Capture>();
    let other = thread::spawn(move || {
        let own = Capture::start();
        assert_eq!(receive.recv().unwrap().finish(), ["moved:inner"]);
        drop(receive.recv().unwrap());
        thread::spawn(|| probe!(moved, other)).join().unwrap();
        own.finish()
    });
    let slack = timer_slack();
    let (outer, finished, dropped) = (Capture::start(), Capture::start(), Capture::start());
    probe!(moved, inner);
    send.send(finished).unwrap();
    send.send(dropped).unwrap();
    assert_eq!(other.join().unwrap(), ["moved:other"]);
    thread::spawn(|| probe!(moved, outer)).join().unwrap();
    assert_eq!(outer.finish(), ["moved:inner", "moved:outer"]);
    assert_eq!(timer_slack(), slack);
}

#[test]
fn a_thread_that_outlives_an_inner_capture_stays_in_the_outer_one() {
    let (outer, inner) = (Capture::start(), Capture::start());
    let (go, wait) = mpsc::channel();
    let late = thread::spawn(move || wait.recv().map(|()| probe!(nest, late)));
    assert!(inner.finish().is_empty());
    go.send(()).unwrap();
    late.join().unwrap().unwrap();
    assert_eq!(outer.finish(), ["nest:late"]);
}

#[test]
fn one_may_outlive_the_thread_that_started_it() {
    let starter = thread::spawn(|| {
        let capture = Capture::start();
        probe!(orphan, seen);
        capture
    });
    let capture = starter.join().unwrap();
    probe!(orphan, unseen);
    assert_eq!(capture.finish(), ["orphan:seen"]);
}
