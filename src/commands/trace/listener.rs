//! Turns the tracer's notices into output, and decides when to stop.

use std::fmt::Display;
use std::io::Write;
use std::sync::Arc;
use std::time::{Duration, Instant};

use anyhow::{Error, Result, anyhow};
use nix::sys::signal::{Signal, kill};
use nix::unistd::Pid;
use usdt_harness::text::printable_line;
use usdt_trace::answer::{Answer, Listed};
use usdt_trace::question::{Question, Summary};
use usdt_trace::{Ending, Notice, ProblemKind};

use super::front::Worker;
use super::json::Row;
use super::outlet::{Destination, Outlet};
use super::timeline::Timeline;
use super::{Options, overhead, summary};
use crate::output::{Status, json_line};

/// The most output that may wait for a reader.
const QUEUE_LIMIT: usize = 64 << 20;
/// Once the user has asked us to stop, we wait this long for a reader that takes nothing.
const READER_PATIENCE: Duration = Duration::from_secs(1);
/// And this long for threads that do not stop.
const DETACH_PATIENCE: Duration = Duration::from_secs(3);

pub struct Listener<'a> {
    options: &'a Options,
    question: Arc<Question>,
    worker: &'a Worker,
    answer: Answer,
    /// `None` once all has been said, while the tracer may still have to stay.
    outlets: Option<Outlets>,
    sites: usize,
    is_ready: bool,
    stopping_since: Option<Instant>,
    /// Why we have stopped of our own accord.
    failure: Option<Error>,
    is_unrestored: bool,
}

struct Outlets {
    events: Outlet,
    remarks: Outlet,
    timeline: Option<(Timeline, Outlet)>,
    buffer: Vec<u8>,
}

impl<'a> Listener<'a> {
    pub fn new(
        options: &'a Options,
        question: Arc<Question>,
        worker: &'a Worker,
        events: Destination,
        timeline: Option<Destination>,
    ) -> Result<Self> {
        let lists_hits = timeline.is_some() || matches!(question.asked.summary, Summary::None);
        let timeline = timeline.map(Outlet::new).transpose()?;
        let outlets = Outlets {
            events: Outlet::new(events)?,
            remarks: Outlet::new(Destination::stderr()?)?,
            timeline: timeline.map(|outlet| (Timeline::new(&question.asked.summary), outlet)),
            buffer: Vec::new(),
        };
        // Files are emptied only when tracing has begun, so that a mistake costs no earlier trace.
        outlets.results().for_each(|outlet| outlet.hold(true));
        Ok(Self {
            options,
            answer: Answer::new(question.clone(), lists_hits),
            question,
            worker,
            outlets: Some(outlets),
            sites: 0,
            is_ready: false,
            stopping_since: None,
            failure: None,
            is_unrestored: false,
        })
    }

    /// Returns whether to go on.
    pub fn hear(&mut self, notice: Notice<'_>) -> bool {
        let (Some(outlets), options) = (&mut self.outlets, self.options) else { return false };
        match notice {
            Notice::Hit(mut hit) => self.answer.take(&mut hit, &mut |one| outlets.list(one, options)),
            Notice::Armed { sites, .. } => self.sites += sites,
            Notice::Ready { pid } => self.begin(pid),
            Notice::Problem(problem) => self.is_unrestored |= problem.kind == ProblemKind::Unrestored,
            Notice::Warning(text) => outlets.remark(format_args!("warning: {text}")),
            Notice::LeftOut { children, .. } => outlets.remark(format_args!(
                "warning: children that were already running are left out ({}); --children takes them",
                children.len()
            )),
            _ => self.tick(),
        }
        let goes_on =
            self.has_room() && self.failure.is_none() && self.worker.stop_request().is_none();
        if !goes_on {
            self.stopping_since.get_or_insert_with(Instant::now);
        }
        goes_on
    }

    fn has_command(&self) -> bool {
        self.options.pid.is_empty()
    }

    fn begin(&mut self, pid: u32) {
        let Some(outlets) = &self.outlets else { return };
        let fault = self.question.fault();
        if let Some(fault) = fault.as_ref().filter(|fault| fault.is_misfit) {
            self.failure = Some(anyhow!("{}", fault.message));
            // The command has not run an instruction of its own yet.
            if self.has_command()
                && let Err(error) = kill(Pid::from_raw(pid.cast_signed()), Signal::SIGKILL)
            {
                outlets.remark(format_args!("warning: cannot end the command: {error}"));
            }
            return;
        }
        self.is_ready = true;
        outlets.results().for_each(Outlet::truncate);
        if self.has_command() {
            self.failure = self.worker.leave_group().err().map(Error::from);
        } else {
            let more = if self.options.pid.len() > 1 { " and the others" } else { "" };
            outlets.remark(format_args!(
                "attached to process {pid}{more}; sites traced: {}",
                self.sites
            ));
            if let Some(fault) = fault.filter(|_| self.needs_names()) {
                outlets.remark(format_args!("warning: so far, {}", fault.message));
            }
        }
        self.tick();
    }

    /// Whether the question is an error, and not just empty, if no probe serves it.
    fn needs_names(&self) -> bool {
        let asked = &self.question.asked;
        asked.filter.is_some()
            || !asked.group_by.is_empty()
            || !matches!(asked.summary, Summary::None | Summary::Count)
    }

    fn tick(&mut self) {
        let Some(outlets) = &self.outlets else { return };
        let is_suspended = self.worker.is_suspended();
        outlets.results().for_each(|outlet| outlet.hold(is_suspended || !self.is_ready));
        outlets.remarks.hold(is_suspended);
        for warning in self.question.take_warnings() {
            outlets.remark(format_args!("warning: {warning}"));
        }
        let request = self.worker.stop_request();
        let waits_for_command =
            self.has_command() && request.is_some_and(|one| one.is_from_terminal);
        let patience = if self.is_unrestored { READER_PATIENCE / 4 } else { DETACH_PATIENCE };
        if self.stopping_since.is_some_and(|since| since.elapsed() > patience) && !waits_for_command
        {
            let pid = std::process::id();
            self.say_all(Err(anyhow!(
                "a process cannot be let go yet, so process {pid} stays in the background to keep it safe; do not kill that one"
            )));
            self.failure = self.worker.release_front(Status::CouldNotRun as u8).err();
        }
    }

    /// At the limit, a command waits for the reader as it would behind a pipe. A process that we
    /// have attached to must not, so it is let go.
    fn has_room(&mut self) -> bool {
        let Some(outlets) = &self.outlets else { return false };
        for outlet in outlets.results() {
            match outlet.backlog() {
                None => return false,
                Some(..=QUEUE_LIMIT) => {}
                Some(_) if self.has_command() => {
                    outlet.drain_to(QUEUE_LIMIT, |_| self.worker.stop_request().is_some());
                }
                Some(_) => {
                    self.failure.get_or_insert_with(|| {
                        let (size, name) = (QUEUE_LIMIT >> 20, &outlet.name);
                        anyhow!("tracing has stopped early, as {size} MiB of events were waiting for the reader of {name}")
                    });
                }
            }
        }
        true
    }

    /// Prints the summary and any errors, and waits for the readers.
    pub fn finish(mut self, ending: Result<Ending>) -> Result<Ending, Status> {
        let known = ending.as_ref().ok().copied();
        let is_well = self.say_all(ending.map(drop));
        known.filter(|_| is_well).ok_or(Status::CouldNotRun)
    }

    /// Returns whether there was no error.
    fn say_all(&mut self, traced: Result<()>) -> bool {
        let Some(mut outlets) = self.outlets.take() else { return false };
        let mut errors = Vec::from_iter(traced.err().into_iter().chain(self.failure.take()));
        if self.is_ready {
            errors.extend(self.sum_up(&mut outlets).err());
        }
        let gives_up = |stalled: Duration| {
            self.worker.is_impatient()
                || self.worker.stop_request().is_some() && stalled > READER_PATIENCE
        };
        let Outlets { events, remarks, timeline, .. } = outlets;
        for outlet in
            [events].into_iter().chain(timeline.map(|(_, outlet)| outlet)).filter(|_| self.is_ready)
        {
            outlet.drain_to(0, gives_up);
            let lost = format!("bytes of events were not written, as {} was not read", outlet.name);
            match outlet.close() {
                Ok(0) => {}
                // The status of a command that is interrupted says that its trace is not whole.
                Ok(size) if self.has_command() => {
                    send_line(&remarks, format_args!("warning: {size} {lost}"))
                }
                Ok(size) => errors.push(anyhow!("{size} {lost}")),
                Err(error) => errors.push(error),
            }
        }
        errors.iter().for_each(|error| send_line(&remarks, format_args!("error: {error:#}")));
        remarks.drain_to(0, gives_up);
        // There is nowhere left to tell of a failure of standard error.
        drop(remarks.close());
        errors.is_empty()
    }

    fn sum_up(&mut self, outlets: &mut Outlets) -> Result<()> {
        let groups = self.answer.finish(&mut |one| outlets.list(one, self.options));
        if let Some((timeline, outlet)) = &mut outlets.timeline {
            outlet.send(timeline.end().as_bytes());
        }
        let asked = &self.question.asked;
        for line in summary::lines(&groups, asked, self.options)? {
            outlets.events.send((line + "\n").as_bytes());
        }
        let mut warnings = self.question.take_warnings();
        for (count, what) in [
            (
                self.answer.unreadable,
                "hits are left out, as a value that the question needs could not be read",
            ),
            (
                self.answer.overtaken,
                "starts are left out, as another came before their end; --key tells them apart",
            ),
        ] {
            warnings.extend((count > 0).then(|| format!("{count} {what}")));
        }
        warnings.iter().for_each(|warning| outlets.remark(format_args!("warning: {warning}")));
        if matches!(asked.summary, Summary::Latency { .. }) && !groups.is_empty() {
            outlets.remark(overhead::sentence());
        }
        match self.question.fault() {
            Some(fault) if self.needs_names() => return Err(anyhow!("{}", fault.message)),
            _ if self.sites > 0 => {}
            _ => outlets
                .remark("warning: no probe was traced; `usdt list` shows those that there are"),
        }
        Ok(())
    }
}

impl Outlets {
    fn results(&self) -> impl Iterator<Item = &Outlet> {
        [&self.events].into_iter().chain(self.timeline.as_ref().map(|(_, outlet)| outlet))
    }

    fn remark(&self, message: impl Display) {
        send_line(&self.remarks, message);
    }

    fn list(&mut self, listed: Listed, options: &Options) {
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

fn send_line(outlet: &Outlet, message: impl Display) {
    outlet.send(format!("{}\n", printable_line(&message.to_string())).as_bytes());
}
