//! Turns the tracer's notices into output, and decides when to stop.

use std::sync::Arc;
use std::time::{Duration, Instant};

use anyhow::{Error, Result, anyhow};
use nix::sys::signal::{Signal, kill};
use nix::unistd::Pid;
use usdt_trace::answer::Answer;
use usdt_trace::question::{Question, Summary};
use usdt_trace::{Ending, Notice, ProblemKind};

use super::front::Worker;
use super::outlet::{Destination, Outlet};
use super::outlets::Outlets;
use super::{Options, overhead, summary};
use crate::output::Status;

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

impl<'a> Listener<'a> {
    pub fn new(
        options: &'a Options,
        question: Arc<Question>,
        worker: &'a Worker,
        events: Destination,
        timeline: Option<Destination>,
    ) -> Result<Self> {
        let lists_hits = timeline.is_some() || matches!(question.asked.summary, Summary::None);
        let outlets = Outlets::new(events, timeline, &question.asked.summary)?;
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
            if let Some(fault) =
                fault.filter(|_| self.needs_names() || !self.question.asked.patterns.is_empty())
            {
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
        } else if errors.is_empty() {
            outlets.remark(
                "warning: tracing ended while it was still attaching, so no hit is written",
            );
        }
        let gives_up = |stalled: Duration| {
            self.worker.is_impatient()
                || self.worker.stop_request().is_some() && stalled > READER_PATIENCE
        };
        // Before tracing has begun, the files are not ours to write to.
        for closed in if self.is_ready { outlets.drain_results(gives_up) } else { Vec::new() } {
            match closed {
                Ok(None) => {}
                // The status of a command that is interrupted says that its trace is not whole.
                Ok(Some(loss)) if self.has_command() => {
                    outlets.remark(format_args!("warning: {loss}"))
                }
                Ok(Some(loss)) => errors.push(anyhow!("{loss}")),
                Err(error) => errors.push(error),
            }
        }
        errors.iter().for_each(|error| outlets.remark(format_args!("error: {error:#}")));
        outlets.remarks.drain_to(0, gives_up);
        errors.is_empty()
    }

    fn sum_up(&mut self, outlets: &mut Outlets) -> Result<()> {
        let groups = self.answer.finish(&mut |one| outlets.list(one, self.options));
        outlets.end_timeline();
        let asked = &self.question.asked;
        for line in summary::lines(&groups, asked, self.options)? {
            outlets.events.send((line + "\n").as_bytes());
        }
        let mut warnings = self.question.unused(self.needs_names());
        warnings.extend(self.question.take_warnings());
        let Answer { unreadable, overtaken, unended, unstarted, .. } = self.answer;
        for (count, what) in [
            (
                unreadable,
                "hits that are left out, as a value that the question needs could not be read",
            ),
            (
                overtaken,
                "starts that another replaced before their end, as after an error or for want of --key",
            ),
            (unended, "starts that had not ended when tracing did"),
            // Some are to be expected after attaching, or with a filter.
            (if groups.is_empty() { unstarted } else { 0 }, "ends that had no start"),
        ] {
            warnings.extend((count > 0).then(|| format!("{what}: {count}")));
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
