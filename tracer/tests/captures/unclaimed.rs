//! The note about hits that no capture saw.

use std::process::Command;
use std::sync::mpsc;
use std::thread;

use usdt_sys::probe;
use usdt_trace::{Capture, capture};

const IS_ALONE: &str = "USDT_TEST_IS_ALONE";

/// Runs the calling test again, alone in a process, where it only calls `body`. The output that
/// the test harness keeps for it there must be `expected`.
fn assert_prints(expected: &str, body: impl FnOnce()) {
    if std::env::var_os(IS_ALONE).is_some() {
        println!("<begin>");
        body();
        return println!("<end>");
    }
    let mut alone = Command::new(std::env::current_exe().unwrap());
    alone.args(["--exact", thread::current().name().unwrap(), "--show-output"]);
    let output = alone.env(IS_ALONE, "1").env_remove("RUST_TEST_NOCAPTURE").output().unwrap();
    let printed = String::from_utf8(output.stdout).unwrap();
    assert!(output.status.success(), "{printed}");
    assert!(printed.contains(&format!("<begin>\n{expected}<end>")), "{printed}");
}

/// Starts a thread now, and returns a function that has it do `work` and waits for that.
fn earlier_thread(work: fn()) -> impl FnOnce() {
    let (go, wait) = mpsc::channel();
    let thread = thread::spawn(move || wait.recv().map(|()| work()));
    move || {
        go.send(()).unwrap();
        thread.join().unwrap().unwrap();
    }
}

const ADVICE: &str = "Those may be other tests, or a pool or runtime that was started earlier. \
    `Capture::process()` sees every thread.\n";

#[test]
fn the_hits_of_an_earlier_thread_are_counted_by_probe() {
    let note = "usdt-trace: this capture left out 4 hits from threads in no capture:
  3 of pool:job
  1 of pool:stop\n";
    assert_prints(&format!("{note}{ADVICE}"), || {
        let work = earlier_thread(|| {
            (0..3).for_each(|_| probe!(pool, job));
            probe!(pool, stop);
        });
        assert!(capture(work).is_empty());
        assert_eq!(capture(|| probe!(pool, own)), ["pool:own"]);
    });
}

#[test]
fn a_capture_that_a_failing_test_drops_reports_too() {
    let note = "usdt-trace: this capture left out 1 hit from threads in no capture:
  1 of pool:job\n";
    assert_prints(&format!("{note}{ADVICE}"), || {
        let work = earlier_thread(|| probe!(pool, job));
        let _capture = Capture::start();
        work();
    });
}

#[test]
fn hits_that_another_capture_has_seen_are_not_reported() {
    assert_prints("", || {
        let work = earlier_thread(|| assert_eq!(capture(|| probe!(pool, job)), ["pool:job"]));
        assert!(capture(work).is_empty());
    });
}

#[test]
fn only_so_many_probes_are_named() {
    let mut note =
        "usdt-trace: this capture left out 36 hits from threads in no capture:\n".to_owned();
    note.extend(('a'..='p').map(|name| format!("  2 of many:{name}\n")));
    assert_prints(&format!("{note}  4 of other probes\n{ADVICE}"), || {
        macro_rules! fire {
            ($($name:ident)*) => { $(probe!(many, $name);)* };
        }
        let work = earlier_thread(|| {
            for _ in 0..2 {
                fire!(a b c d e f g h i j k l m n o p q r);
            }
        });
        assert!(capture(work).is_empty());
    });
}
