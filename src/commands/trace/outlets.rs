//! All that `usdt trace` writes to: its results, a timeline, and its remarks.

use std::fmt::Display;
use std::io::Write;
use std::time::Duration;

use anyhow::Result;
use usdt_harness::text::printable_line;
use usdt_trace::answer::Listed;
use usdt_trace::question::Summary;

use super::Options;
use super::json::Row;
use super::outlet::{Destination, Outlet};
use super::timeline::Timeline;
use crate::output::json_line;

pub struct Outlets {
    pub events: Outlet,
    pub remarks: Outlet,
    timeline: Option<(Timeline, Outlet)>,
    buffer: Vec<u8>,
}

impl Outlets {
    pub fn new(
        events: Destination,
        timeline: Option<Destination>,
        summary: &Summary,
    ) -> Result<Self> {
        let timeline = timeline.map(Outlet::new).transpose()?;
        Ok(Self {
            events: Outlet::new(events)?,
            remarks: Outlet::new(Destination::stderr()?)?,
            timeline: timeline.map(|outlet| (Timeline::new(summary), outlet)),
            buffer: Vec::new(),
        })
    }

    pub fn end_timeline(&self) {
        if let Some((timeline, outlet)) = &self.timeline {
            outlet.send(timeline.end().as_bytes());
        }
    }

    /// Waits for the readers of the results, and gives for each a sentence about what it has missed.
    pub fn drain_results(
        &self,
        gives_up: impl Fn(Duration) -> bool,
    ) -> Vec<Result<Option<String>>> {
        let drain = |outlet: &Outlet| {
            outlet.drain_to(0, &gives_up);
            let (size, name) = (outlet.outcome()?, &outlet.name);
            Ok((size > 0).then(|| {
                format!("{size} bytes of events were not written, as {name} was not read")
            }))
        };
        self.results().map(drain).collect()
    }

    pub fn results(&self) -> impl Iterator<Item = &Outlet> {
        [&self.events].into_iter().chain(self.timeline.as_ref().map(|(_, outlet)| outlet))
    }

    pub fn remark(&self, message: impl Display) {
        self.remarks.send(format!("{}\n", printable_line(&message.to_string())).as_bytes());
    }

    pub fn list(&mut self, listed: Listed, options: &Options) {
        if let Some((timeline, outlet)) = &mut self.timeline {
            return outlet.send(timeline.entries(&listed).as_bytes());
        }
        let Listed::Hit(event) = listed else { return };
        let line = &mut self.buffer;
        line.clear();
        // These writes go to memory, and cannot fail.
        if options.question.time && !options.json {
            _ = write!(line, "{}.{:09} ", event.time / 1_000_000_000, event.time % 1_000_000_000);
        }
        _ = match options.json {
            true => writeln!(line, "{}", json_line(&Row(&event)).unwrap_or_default()),
            false => writeln!(line, "{} {} {event}", event.pid, event.tid),
        };
        self.events.send(line);
    }
}
