//! `Capture`, with threads and with a real async runtime. These are a program of their own, because
//! a capture of the whole process sees every other test.

mod futures;
mod manual;
mod process;
mod threads;
mod unclaimed;

use usdt_trace::Event;

/// How the events of one provider print. Each test of a whole process has its own provider, so that
/// it can pass over the tests that run beside it.
fn of_provider(provider: &str, events: Vec<Event>) -> Vec<String> {
    events.iter().filter(|event| event.provider() == provider).map(Event::to_string).collect()
}

/// The other pages are built by `tests/docs.rs`, which for this one would compile tokio again.
#[test]
fn the_manual_shows_the_example_that_runs_here() {
    let (_, example) = include_str!("manual.rs").split_once("\n\n").unwrap();
    let page = std::fs::read_to_string(concat!(env!("CARGO_MANIFEST_DIR"), "/../docs/testing.md"));
    assert!(page.unwrap().contains(&format!("\n{example}```")));
}
