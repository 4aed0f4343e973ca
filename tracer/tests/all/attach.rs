//! Attaching to a running process, and leaving it as it was.

use std::collections::HashMap;
use std::io::{BufRead, BufReader};
use std::process::{Child, Stdio};

use usdt_trace::{Ending, Notice, Pattern, Tracer, Value};

use crate::tracee::{THREADS, command};

/// If a test fails, dropping this closes the input, and the tracee ends.
fn start(tracee: &str) -> Child {
    let mut child = command(tracee).stdin(Stdio::piped()).stdout(Stdio::piped()).spawn().unwrap();
    BufReader::new(child.stdout.as_mut().unwrap()).read_line(&mut String::new()).unwrap();
    child
}

#[track_caller]
fn assert_ends_well(mut child: Child) {
    drop(child.stdin.take());
    assert_eq!(child.wait().unwrap().code(), Some(7));
}

fn tracer() -> Tracer {
    Tracer::new().only(Pattern::new("load"))
}

#[test]
fn many_rounds_under_load_lose_no_event_and_crash_nothing() {
    // An emulated guest, with its one processor, is some fifty times as slow.
    let rounds = if std::thread::available_parallelism().unwrap().get() > 1 { 100 } else { 10 };
    let child = start("busy");
    for _ in 0..rounds {
        let (mut latest, mut followed) = (HashMap::new(), HashMap::new());
        let ending = tracer().attach(child.id(), |notice| {
            match notice {
                Notice::Hit(mut hit) if hit.name() == "hit" => {
                    let Value::Int(count) = hit.event()["count"] else { panic!() };
                    if let Some(before) = latest.insert(hit.tid, count) {
                        assert_eq!(count, before + 1);
                        followed.insert(hit.tid, ());
                    }
                }
                Notice::Warning(text) => panic!("{text}"),
                _ => {}
            }
            (followed.len() as u64) < THREADS
        });
        assert_eq!(ending.unwrap(), Ending::Detached(child.id()));
    }
    assert_ends_well(child);
}

#[test]
fn a_process_whose_main_thread_has_ended_can_be_traced() {
    let (child, mut hits) = (start("leaderless"), 0);
    let ending = tracer().attach(child.id(), |notice| {
        hits += usize::from(matches!(notice, Notice::Hit(_)));
        hits < 10
    });
    assert_eq!(ending.unwrap(), Ending::Detached(child.id()));
    assert_ends_well(child);
}

#[test]
fn the_end_of_a_process_without_a_main_thread_is_announced_once() {
    let (mut child, mut exits) = (start("leaderless"), 0);
    let mut input = child.stdin.take();
    let ending = tracer().attach(child.id(), |notice| {
        drop(input.take());
        exits += usize::from(matches!(notice, Notice::Exited { .. }));
        true
    });
    assert!(matches!(ending, Ok(Ending::Exited(_))), "{ending:?}");
    assert_eq!(exits, 1);
    child.wait().unwrap();
}

#[test]
fn a_listener_that_panics_leaves_the_process_whole() {
    let child = start("leaderless");
    let panics = |notice: Notice<'_>| !matches!(notice, Notice::Hit(_)) || panic!("as intended");
    assert!(std::panic::catch_unwind(|| tracer().attach(child.id(), panics)).is_err());
    assert_ends_well(child);
}

#[test]
fn a_second_tracer_is_told_of_the_first() {
    let (child, mut second) = (start("leaderless"), None);
    let first = tracer().attach(child.id(), |_| {
        second.get_or_insert_with(|| tracer().attach(child.id(), |_| false));
        false
    });
    first.unwrap();
    let error = second.unwrap().unwrap_err().to_string();
    assert!(error.contains(&format!("already traced by {}", std::process::id())), "{error}");
    assert_ends_well(child);
}

#[test]
fn a_listener_that_takes_longer_than_a_tick_still_gets_its_hits() {
    let (child, mut hits) = (start("leaderless"), 0);
    let ending = tracer().attach(child.id(), |notice| {
        hits += usize::from(matches!(notice, Notice::Hit(_)));
        std::thread::sleep(std::time::Duration::from_millis(40));
        hits < 5
    });
    assert_eq!(ending.unwrap(), Ending::Detached(child.id()));
    assert_ends_well(child);
}
