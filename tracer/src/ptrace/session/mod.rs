//! Answers every stop of every traced thread.
//!
//! Breakpoints go in and out while threads run, as one write replaces a whole instruction or its
//! first byte. Detaching therefore restores the code first, and then lets each thread go as soon
//! as it has stopped with no breakpoint's signal still to come.

mod breakpoints;
mod family;

use std::any::Any;
use std::cell::RefCell;
use std::collections::{HashMap, HashSet, VecDeque};
use std::io;
use std::os::unix::process::ExitStatusExt;
use std::panic::AssertUnwindSafe;
use std::process::ExitStatus;
use std::rc::Rc;

use super::keep_awake::KeepAwake;
use super::start::{self, Seized};
use super::{PAUSE, Target, procfs};
use crate::error::{During, Result};
use crate::notice::{Ending, Listener, Notice, report};
use crate::options::Options;
use crate::problem::Problem;
use crate::space::{AddressSpace, Images};
use crate::syscalls::{self, Status};

#[derive(Clone)]
struct Task {
    pid: i32,
    /// `None` if its memory is closed to us.
    space: Option<Rc<RefCell<AddressSpace>>>,
}

pub(super) struct Session<'a> {
    options: &'a Options,
    listen: Listener<'a>,
    images: Images,
    root: i32,
    root_status: Option<ExitStatus>,
    tasks: HashMap<i32, Task>,
    /// The stops that have been collected and not yet answered.
    reports: VecDeque<(i32, Status)>,
    /// New processes that have stopped before their parents reported them, with their parents.
    unclaimed: HashMap<i32, (Option<i32>, Status)>,
    /// New threads that came and went before their parents reported them.
    already_met: HashSet<i32>,
    is_ready: bool,
    should_stop: bool,
    is_detaching: bool,
    keep_awake: KeepAwake,
    /// An error, and a panic of the listener, are held back until the process has been restored.
    error: Option<io::Error>,
    panic: Option<Box<dyn Any + Send>>,
}

impl<'a> Session<'a> {
    pub fn start(options: &'a Options, target: Target, listen: Listener<'a>) -> Result<Self> {
        let mut session = Self {
            options,
            listen,
            images: Images::default(),
            root: 0,
            root_status: None,
            tasks: HashMap::new(),
            reports: VecDeque::new(),
            unclaimed: HashMap::new(),
            already_met: HashSet::new(),
            is_ready: false,
            should_stop: false,
            is_detaching: false,
            error: None,
            panic: None,
            keep_awake: KeepAwake::new(),
        };
        match target {
            Target::Command(command) => {
                session.root = start::spawn(*command)?;
                session.tasks.insert(session.root, Task { pid: session.root, space: None });
            }
            Target::Process(pid) => {
                let attached = session.attach(pid.cast_signed());
                if attached.is_err() {
                    session.should_stop = true;
                    let _ = session.serve();
                }
                attached.during(format!("attach to process {pid}"))?;
            }
        }
        Ok(session)
    }

    fn attach(&mut self, tid: i32) -> io::Result<()> {
        self.root = procfs::process_of(tid).unwrap_or(tid);
        let mut seized = Seized::default();
        let attached = seized.attach(self.root);
        let live = seized.threads.iter().copied().find(|&tid| !procfs::has_ended(tid));
        let space = attached.and_then(|()| AddressSpace::open(live.unwrap_or(self.root)));
        let (space, result) = space.map_or_else(|error| (None, Err(error)), |s| (Some(s), Ok(())));
        let task = Task { pid: self.root, space: space.map(|space| Rc::new(RefCell::new(space))) };
        self.tasks = seized.threads.into_iter().map(|tid| (tid, task.clone())).collect();
        self.reports = seized.reports;
        result?;
        self.refresh(live.unwrap_or(self.root), &task);
        self.announce_ready();
        Ok(())
    }

    pub fn run(mut self) -> Result<Ending> {
        self.serve().during("wait for the process")?;
        if let Some(panic) = self.panic {
            std::panic::resume_unwind(panic);
        }
        self.error.map_or(Ok(()), Err).during("go on tracing")?;
        Ok(self.root_status.map_or(Ending::Detached(self.root.cast_unsigned()), Ending::Exited))
    }

    fn serve(&mut self) -> io::Result<()> {
        while !self.tasks.is_empty() || !self.unclaimed.is_empty() {
            if self.should_stop && !self.is_detaching {
                self.begin_detaching();
            }
            match self.next_report()? {
                Some((tid, status)) => {
                    self.answer(tid, status).unwrap_or_else(|error| self.fail(tid, error))
                }
                None if self.is_detaching => {
                    let ended = self.tasks.keys().copied().filter(|&tid| procfs::has_ended(tid));
                    // It may have ended just now, with its status still to be collected.
                    for tid in ended.collect::<Vec<_>>() {
                        self.reports.extend(syscalls::wait(false)?);
                        if self.reports.is_empty() {
                            self.forget(tid);
                        }
                    }
                    std::thread::sleep(PAUSE);
                }
                None => self.tell(Notice::Idle),
            }
        }
        Ok(())
    }

    /// A thread can be killed at any time, and then reports that next. Any other error ends tracing.
    fn fail(&mut self, tid: i32, error: io::Error) {
        if error.raw_os_error() != Some(libc::ESRCH) {
            (self.error, self.should_stop) = (Some(error), true);
            let _ = syscalls::resume(tid, 0);
        }
    }

    /// Takes all that have stopped before answering any: the kernel would favour the same few.
    fn next_report(&mut self) -> io::Result<Option<(i32, Status)>> {
        if self.reports.is_empty() {
            while self.reports.is_empty() && self.keep_awake.should_poll() {
                self.reports.extend(syscalls::wait(false)?);
            }
            if self.reports.is_empty() {
                self.reports.extend(syscalls::wait(!self.is_detaching)?);
            }
            while let Some(Ok(Some(report))) = (self.tasks.len() > 1).then(|| syscalls::wait(false))
            {
                self.reports.push_back(report);
            }
        }
        Ok(self.reports.pop_front())
    }

    fn answer(&mut self, tid: i32, status: Status) -> io::Result<()> {
        let Some(task) =
            self.tasks.get(&tid).cloned().or_else(|| self.meet_unknown_thread(tid, status))
        else {
            return Ok(());
        };
        let mut signal = 0;
        self.keep_awake.note_stop();
        match status {
            Status::Ended(raw) => {
                self.forget(tid);
                if let Some(status) = self.status_of_root(tid, raw) {
                    self.root_status = Some(status);
                    self.tell(Notice::Exited { status });
                }
                return Ok(());
            }
            Status::GroupStop if !self.is_detaching => return syscalls::listen(tid),
            Status::Signal(libc::SIGTRAP) if self.take_breakpoint(tid, &task)? => {}
            Status::Signal(number) => signal = number,
            Status::Started => self.adopt(syscalls::event_tid(tid)?, tid, &task),
            Status::Exec => self.exec(tid)?,
            Status::Paused | Status::GroupStop => {}
        }
        if !self.is_detaching || procfs::has_trap_pending(tid) {
            return syscalls::resume(tid, signal);
        }
        syscalls::detach(tid, signal)?;
        self.tasks.remove(&tid);
        Ok(())
    }

    /// The status of the first process, if the end of thread `tid` was also the end of that.
    fn status_of_root(&self, tid: i32, raw: i32) -> Option<ExitStatus> {
        if self.root_status.is_some() {
            return None;
        }
        if tid == self.root {
            return Some(ExitStatus::from_raw(raw));
        }
        // A main thread that had ended before we attached tells its status only to its parent.
        let has_threads = self.tasks.values().any(|task| task.pid == self.root);
        (!has_threads && !self.is_detaching).then(ExitStatus::default)
    }

    fn warn(&mut self, problem: &Problem) {
        report(problem, |notice| self.tell(notice));
    }

    fn announce_ready(&mut self) {
        if !std::mem::replace(&mut self.is_ready, true) {
            self.tell(Notice::Ready { pid: self.root.cast_unsigned() });
        }
    }

    fn tell(&mut self, notice: Notice<'_>) {
        if self.panic.is_none() {
            let answer = std::panic::catch_unwind(AssertUnwindSafe(|| (self.listen)(notice)));
            self.should_stop |= !matches!(answer, Ok(true));
            self.panic = answer.err();
        }
    }

    fn begin_detaching(&mut self) {
        self.is_detaching = true;
        for (tid, task) in self.tasks.clone() {
            self.restore(tid, &task);
            let _ = syscalls::interrupt(tid);
        }
    }
}
