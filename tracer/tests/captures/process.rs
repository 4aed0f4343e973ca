//! `Capture::process`.

use std::collections::HashSet;
use std::sync::{Arc, Barrier, LazyLock, mpsc};
use std::thread;
use std::time::Duration;

use tokio::runtime::{Builder, Runtime};
use usdt_sys::probe;
use usdt_trace::{Capture, capture};

use crate::of_provider;

static SHARED: LazyLock<Runtime> =
    LazyLock::new(|| Builder::new_multi_thread().worker_threads(2).build().unwrap());

#[tokio::test(flavor = "multi_thread", worker_threads = 3)]
async fn every_worker_of_a_runtime_is_seen() {
    let capture = Capture::process();
    // No task gets past this until each has a worker to itself.
    let together = Arc::new(Barrier::new(3));
    let spawn = |together: Arc<Barrier>| {
        tokio::spawn(async move {
            together.wait();
            probe!(workers, ran);
        })
    };
    for task in Vec::from_iter(std::iter::repeat_n(together, 3).map(spawn)) {
        task.await.unwrap();
    }
    let mut events = capture.finish();
    events.retain(|event| event.provider() == "workers");
    assert_eq!(events, ["workers:ran"; 3]);
    assert_eq!(HashSet::<u32>::from_iter(events.iter().map(|event| event.tid)).len(), 3);
}

#[test]
fn tests_of_one_shared_runtime_do_not_see_each_other() {
    const TESTS: usize = 4;
    let (runtime, together) = (&*SHARED, &Barrier::new(TESTS));
    thread::scope(|scope| {
        for test in 0..TESTS {
            scope.spawn(move || {
                together.wait();
                let capture = Capture::process();
                for _ in 0..20 {
                    let task = runtime.spawn(async move { probe!(shared, task, test) });
                    runtime.block_on(task).unwrap();
                }
                let expected = vec![format!("shared:task test={test}"); 20];
                assert_eq!(of_provider("shared", capture.finish()), expected);
            });
        }
    });
}

#[test]
fn a_second_waits_until_the_first_is_dropped_and_other_captures_never_wait() {
    let ((go, wait), (tell, progress)) = (mpsc::channel(), mpsc::channel());
    let second = thread::spawn(move || {
        wait.recv().unwrap();
        assert_eq!(Capture::start().finish().len(), 0);
        assert_eq!(capture(|| probe!(turns, unhindered)), ["turns:unhindered"]);
        tell.send("asking").unwrap();
        let second = Capture::process();
        tell.send("started").unwrap();
        probe!(turns, second);
        of_provider("turns", second.finish())
    });
    let first = Capture::process();
    go.send(()).unwrap();
    assert_eq!(progress.recv(), Ok("asking"));
    assert!(progress.recv_timeout(Duration::from_millis(100)).is_err());
    probe!(turns, first);
    drop(first);
    assert_eq!(second.join().unwrap(), ["turns:second"]);
}

#[test]
fn one_within_another_does_not_wait() {
    let outer = Capture::process();
    let (go, wait) = mpsc::channel();
    let child = thread::spawn(move || {
        wait.recv().unwrap();
        let in_child = Capture::process();
        probe!(within, child);
        of_provider("within", in_child.finish())
    });
    // The child is within the outer capture, and not within this one.
    let inner = Capture::process();
    go.send(()).unwrap();
    assert_eq!(child.join().unwrap(), ["within:child"]);
    assert_eq!(of_provider("within", inner.finish()), ["within:child"]);
    probe!(within, last);
    assert_eq!(of_provider("within", outer.finish()), ["within:child", "within:last"]);
}

#[test]
fn a_test_that_panics_gives_up_its_turn() {
    let failing = thread::spawn(|| {
        let _capture = Capture::process();
        panic!("as intended");
    });
    assert!(failing.join().is_err());
    let capture = Capture::process();
    probe!(after_panic, seen);
    assert_eq!(of_provider("after_panic", capture.finish()), ["after_panic:seen"]);
}
