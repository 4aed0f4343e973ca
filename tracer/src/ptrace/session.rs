//! Answers every stop of every traced thread.
//!
//! Breakpoints go in and out while threads run, as one write replaces a whole instruction or its
//! first byte. Detaching therefore restores the code first, and then lets each thread go as soon
//! as it has stopped with no breakpoint's signal still to come.

use std::any::Any;
use std::cell::RefCell;
use std::collections::{HashMap, HashSet, VecDeque};
use std::io;
use std::os::unix::process::ExitStatusExt;
use std::panic::AssertUnwindSafe;
use std::process::ExitStatus;
use std::rc::Rc;
use std::time::{Duration, Instant};

use super::calls::{self, Status};
use super::start::{self, Seized};
use super::thread::Traced;
use super::{PAUSE, Target, procfs};
use crate::arch::{machine, native};
use crate::error::{During, Result};
use crate::space::{Images, Space};
use crate::tracer::Listener;
use crate::{Ending, Notice, Tracer};

/// Waking a sleeping tracer costs more than a hit, so after one we poll this long for the next.
const SPIN: Duration = Duration::from_micros(50);

#[derive(Clone)]
struct Task {
    pid: i32,
    /// `None` if its memory is closed to us.
    space: Option<Rc<RefCell<Space>>>,
}

pub(super) struct Session<'a> {
    tracer: &'a Tracer,
    listen: Listener<'a>,
    images: Images,
    root: i32,
    root_status: Option<ExitStatus>,
    tasks: HashMap<i32, Task>,
    /// Collected, and not yet answered.
    reports: VecDeque<(i32, Status)>,
    /// New processes that have stopped before their parents reported them, with their parents.
    early: HashMap<i32, (Option<i32>, Status)>,
    /// New threads that came and went before their parents reported them.
    bygone: HashSet<i32>,
    is_ready: bool,
    should_stop: bool,
    is_detaching: bool,
    can_spin: bool,
    /// These wait until the process has been left whole.
    error: Option<io::Error>,
    panic: Option<Box<dyn Any + Send>>,
}

impl<'a> Session<'a> {
    pub fn start(tracer: &'a Tracer, target: Target, listen: Listener<'a>) -> Result<Self> {
        let mut session = Self {
            tracer,
            listen,
            images: Images::default(),
            root: 0,
            root_status: None,
            tasks: HashMap::new(),
            reports: VecDeque::new(),
            early: HashMap::new(),
            bygone: HashSet::new(),
            is_ready: false,
            should_stop: false,
            is_detaching: false,
            error: None,
            panic: None,
            can_spin: std::thread::available_parallelism().is_ok_and(|cores| cores.get() > 1),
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
        let space = attached.and_then(|()| Space::open(live.unwrap_or(self.root)));
        let (space, result) = space.map_or_else(|error| (None, Err(error)), |s| (Some(s), Ok(())));
        let task = Task { pid: self.root, space: space.map(|space| Rc::new(RefCell::new(space))) };
        self.tasks = seized.threads.into_iter().map(|tid| (tid, task.clone())).collect();
        self.reports = seized.reports;
        result?;
        self.refresh(live.unwrap_or(self.root), &task);
        self.announce();
        Ok(())
    }

    pub fn run(mut self) -> Result<Ending> {
        self.serve().during("wait for the process")?;
        if let Some(panic) = self.panic {
            std::panic::resume_unwind(panic);
        }
        self.error.map_or(Ok(()), Err).during("go on tracing")?;
        let has_run_out = self.root_status.is_none() && !self.is_detaching;
        // A main thread that had ended before we attached tells its status only to its parent.
        let status = self.root_status.or(has_run_out.then(ExitStatus::default));
        Ok(status.map_or(Ending::Detached(self.root.cast_unsigned()), Ending::Exited))
    }

    fn serve(&mut self) -> io::Result<()> {
        let mut was_busy = false;
        while !self.tasks.is_empty() || !self.early.is_empty() {
            if self.should_stop && !self.is_detaching {
                self.begin_detaching();
            }
            let report = self.next_report(was_busy)?;
            was_busy = report.is_some();
            match report {
                Some((tid, status)) => {
                    self.answer(tid, status).unwrap_or_else(|error| self.fail(tid, error))
                }
                None if self.is_detaching => {
                    let ended = self.tasks.keys().copied().filter(|&tid| procfs::has_ended(tid));
                    // It may have ended just now, with its status still to be collected.
                    for tid in ended.collect::<Vec<_>>() {
                        self.reports.extend(calls::wait(false)?);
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
            let _ = calls::resume(tid, 0);
        }
    }

    /// Takes all that have stopped before answering any: the kernel would favour the same few.
    fn next_report(&mut self, was_busy: bool) -> io::Result<Option<(i32, Status)>> {
        if self.reports.is_empty() {
            let until = Instant::now() + SPIN;
            let may_spin = was_busy && self.can_spin && self.tasks.len() == 1;
            while may_spin && self.reports.is_empty() && Instant::now() < until {
                self.reports.extend(calls::wait(false)?);
            }
            if self.reports.is_empty() {
                self.reports.extend(calls::wait(!self.is_detaching)?);
            }
            while let Some(Ok(Some(report))) = (self.tasks.len() > 1).then(|| calls::wait(false)) {
                self.reports.push_back(report);
            }
        }
        Ok(self.reports.pop_front())
    }

    fn answer(&mut self, tid: i32, status: Status) -> io::Result<()> {
        let Some(task) = self.tasks.get(&tid).cloned().or_else(|| self.stranger(tid, status))
        else {
            return Ok(());
        };
        let mut signal = 0;
        match status {
            Status::Ended(raw) => {
                if tid == self.root {
                    self.root_status = Some(ExitStatus::from_raw(raw));
                }
                self.forget(tid);
                return Ok(());
            }
            Status::GroupStop if !self.is_detaching => return calls::listen(tid),
            Status::Signal(libc::SIGTRAP) if self.take_breakpoint(tid, &task)? => {}
            Status::Signal(number) => signal = number,
            Status::Started => self.adopt(calls::event_tid(tid)?, tid, &task),
            Status::Exec => self.exec(tid)?,
            Status::Paused | Status::GroupStop => {}
        }
        if !self.is_detaching || procfs::has_trap_pending(tid) {
            return calls::resume(tid, signal);
        }
        calls::detach(tid, signal)?;
        self.tasks.remove(&tid);
        Ok(())
    }

    /// A report from a thread that we have not been told of yet.
    fn stranger(&mut self, tid: i32, status: Status) -> Option<Task> {
        let pid = procfs::process_of(tid).filter(|_| !matches!(status, Status::Ended(_)));
        let sibling = self.tasks.values().find(|task| Some(task.pid) == pid).cloned();
        match (pid, &sibling) {
            (Some(_), None) => drop(self.early.insert(tid, (procfs::parent_of(tid), status))),
            (_, Some(task)) => {
                drop((self.tasks.insert(tid, task.clone()), self.bygone.insert(tid)))
            }
            (None, None) => drop((self.early.remove(&tid), self.bygone.insert(tid))),
        }
        sibling
    }

    /// `parent` is stopped in the system call that has started `tid`, unless it was killed there.
    fn adopt(&mut self, tid: i32, parent: i32, task: &Task) {
        if self.bygone.remove(&tid) {
            return;
        }
        let pid = procfs::process_of(tid).unwrap_or(tid);
        let space = task.space.as_ref().and_then(|shared| {
            let space = shared.borrow();
            if pid == task.pid || procfs::is_sharing_memory(parent, &space.memory) == Some(true) {
                return Some(shared.clone());
            }
            Some(Rc::new(RefCell::new(space.fork(tid).ok()?)))
        });
        let child = Task { pid, space };
        if self.is_detaching {
            self.restore(tid, &child);
        }
        self.tasks.insert(tid, child);
        self.reports.extend(self.early.remove(&tid).map(|(_, status)| (tid, status)));
    }

    /// A parent that is killed while it forks never reports the child.
    fn forget(&mut self, tid: i32) {
        let Some(task) = self.tasks.remove(&tid) else { return };
        if self.tasks.values().all(|other| other.pid != task.pid) {
            let is_last = self.tasks.is_empty();
            let orphans =
                self.early.iter().filter(|(_, (parent, _))| is_last || *parent == Some(task.pid));
            for orphan in orphans.map(|(&orphan, _)| orphan).collect::<Vec<_>>() {
                self.adopt(orphan, tid, &task);
            }
        }
    }

    /// Whichever thread calls exec takes on the id of the main one.
    fn exec(&mut self, pid: i32) -> io::Result<()> {
        self.tasks.remove(&calls::event_tid(pid)?);
        let space =
            (!self.is_detaching).then(|| Space::open(pid)).transpose().unwrap_or_else(|error| {
                self.tell(Notice::Warning(&format!("process {pid} is not traced: {error}")));
                None
            });
        let task = Task { pid, space: space.map(|space| Rc::new(RefCell::new(space))) };
        self.refresh(pid, &task);
        self.tasks.insert(pid, task);
        self.announce();
        Ok(())
    }

    /// Whether the SIGTRAP was one of ours. Anyone can send one, at any address.
    fn take_breakpoint(&mut self, tid: i32, task: &Task) -> io::Result<bool> {
        let (Some(space), Some(mut registers)) = (&task.space, calls::registers(tid)?) else {
            return Ok(false);
        };
        let counter = *native::counter(&mut registers);
        let address = counter.wrapping_sub(machine(native::ARCH).trap_length);
        let (probes, memory) = (space.borrow().probes.clone(), space.borrow().memory.clone());
        let Some(reached) = probes.at(address).filter(|_| space.borrow().owns(address)) else {
            return Ok(false);
        };
        // The kernel drops a breakpoint's SIGTRAP if a sent one is pending. On arm64 the breakpoint
        // then traps again; on x86_64 only a nop of several bytes shows that it has been passed.
        let is_ours = calls::signal_code(tid)? == native::TRAP_CODE;
        if !is_ours && (counter == address || counter == reached.resume_address()) {
            return Ok(false);
        }
        if reached.is_loader() {
            self.refresh(tid, task);
        }
        let ids = (task.pid.cast_unsigned(), tid.cast_unsigned());
        let (mut thread, tracer) = (Traced::new(tid, &registers, &memory), self.tracer);
        reached.hits(&mut thread, ids, tracer, |hit| self.tell(Notice::Hit(hit)));
        if counter != reached.resume_address() {
            *native::counter(&mut registers) = reached.resume_address();
            calls::set_registers(tid, &mut registers)?;
        }
        Ok(is_ours)
    }

    /// Arms whatever the process has loaded since we last looked.
    fn refresh(&mut self, tid: i32, task: &Task) {
        let Some(space) = &task.space else { return };
        let (mut space, mut warnings) = (space.borrow_mut(), Vec::new());
        let modules = self.images.modules(tid, self.tracer, &mut |text| warnings.push(text));
        // A thread that has ended has no mappings, which says nothing of its process.
        let modules = modules.ok().filter(|modules| !modules.is_empty());
        let added = modules.map(|modules| space.update(modules)).unwrap_or_default();
        for module in added.iter().filter(|_| !self.should_stop).collect::<Vec<_>>() {
            let (path, sites) = (&module.image.path, module.image.probes().count());
            match space.arm(module, &mut |text| warnings.push(text)) {
                Ok(()) if sites > 0 => self.tell(Notice::Armed { path, sites }),
                Ok(()) => {}
                Err(error) => warnings.push(format!("{path}: cannot write to its memory: {error}")),
            }
        }
        warnings.iter().for_each(|text| self.tell(Notice::Warning(text)));
    }

    fn announce(&mut self) {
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
            let _ = calls::interrupt(tid);
        }
    }

    /// A library that is half-way through `dlclose` may be gone, so a failed write is no fault.
    fn restore(&mut self, tid: i32, task: &Task) {
        let Some(mut space) = task.space.as_ref().map(|space| space.borrow_mut()) else { return };
        if space.is_restored() {
            return;
        }
        let modules = self.images.modules(tid, self.tracer, &mut drop).unwrap_or_default();
        if !modules.is_empty() {
            space.update(modules);
        }
        let _ = space.restore();
    }
}
