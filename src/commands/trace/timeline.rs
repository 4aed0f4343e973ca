//! Writes events in Chrome's trace format, which Perfetto opens. Each thread is a track.

use std::collections::HashSet;

use serde::Serialize;
use serde::ser::Serializer;
use usdt_trace::Event;
use usdt_trace::answer::Listed;
use usdt_trace::question::Summary;

use super::json::Argument;
use crate::output::json_line;

const OPENING: &str = "{\"displayTimeUnit\":\"ns\",\"traceEvents\":[\n";

pub struct Timeline {
    /// Pairs that a key joins may overlap or change threads, so they cannot lie on a thread's track.
    has_keyed_pairs: bool,
    entries: u64,
    named_threads: HashSet<u32>,
}

#[derive(Serialize)]
struct Entry<'a, A> {
    /// The kind of entry.
    ph: char,
    name: &'a str,
    cat: &'a str,
    pid: u32,
    tid: u32,
    /// Times are in microseconds.
    ts: f64,
    #[serde(skip_serializing_if = "Option::is_none")]
    dur: Option<f64>,
    #[serde(skip_serializing_if = "Option::is_none")]
    id: Option<u64>,
    args: A,
}

/// The arguments of a hit, or of both hits of a span, by their names.
struct Named<'a>(&'a Event, Option<&'a Event>);

impl Timeline {
    pub fn new(summary: &Summary) -> Self {
        let has_keyed_pairs = matches!(summary, Summary::Latency { keys, .. } if !keys.is_empty());
        Self { has_keyed_pairs, entries: 0, named_threads: HashSet::new() }
    }

    /// The text that adds a hit or a span.
    pub fn entries(&mut self, listed: &Listed) -> String {
        let (start, done) = match listed {
            Listed::Hit(event) => (event, None),
            Listed::Span { start, done } => (start, Some(done)),
        };
        let name = format!("{}:{}", start.provider(), start.name());
        let entry = |ph, at: &Event, args| {
            let (pid, tid, ts) = (at.pid, at.tid, microseconds(at.time));
            Entry {
                ph,
                name: &name,
                cat: start.provider(),
                pid,
                tid,
                ts,
                dur: None,
                id: None,
                args,
            }
        };
        let names = self.names_of(start);
        let id = Some(self.entries);
        names
            + &match done {
                None => self.add(&entry('i', start, Named(start, None))),
                Some(done) if self.has_keyed_pairs => {
                    self.add(&Entry { id, ..entry('b', start, Named(start, Some(done))) })
                        + &self.add(&Entry { id, ..entry('e', done, Named(start, Some(done))) })
                }
                Some(done) => {
                    let dur = Some(microseconds(done.time.saturating_sub(start.time)));
                    self.add(&Entry { dur, ..entry('X', start, Named(start, Some(done))) })
                }
            }
    }

    /// The entries that name a thread and its process, the first time that it is seen.
    fn names_of(&mut self, event: &Event) -> String {
        let Event { pid, tid, .. } = *event;
        if !self.named_threads.insert(tid) {
            return String::new();
        }
        let named =
            [("process_name", pid), ("thread_name", tid)].into_iter().filter_map(|(name, id)| {
                let own = std::fs::read(format!("/proc/{id}/comm")).ok()?;
                let args = serde_json::json!({ "name": String::from_utf8_lossy(&own).trim_end() });
                Some(self.add(&Entry {
                    ph: 'M',
                    name,
                    cat: "",
                    pid,
                    tid,
                    ts: 0.0,
                    dur: None,
                    id: None,
                    args,
                }))
            });
        named.collect()
    }

    fn add(&mut self, entry: &Entry<'_, impl Serialize>) -> String {
        let before = if self.entries == 0 { OPENING } else { "," };
        self.entries += 1;
        format!("{before}{}\n", json_line(entry).unwrap_or_default())
    }

    pub fn end(&self) -> String {
        format!("{}]}}\n", if self.entries == 0 { OPENING } else { "" })
    }
}

fn microseconds(nanoseconds: u64) -> f64 {
    nanoseconds as f64 / 1000.0
}

impl Serialize for Named<'_> {
    /// A name that is taken already gets `'` added, as `arg0` of the second hit does.
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        let mut taken = HashSet::new();
        let events = [self.0].into_iter().chain(self.1);
        let arguments = events.flat_map(|event| event.labels().zip(&event.args));
        serializer.collect_map(arguments.map(|(mut name, value)| {
            while !taken.insert(name.clone()) {
                name.push('\'');
            }
            (name, Argument(value))
        }))
    }
}
