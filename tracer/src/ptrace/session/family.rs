//! Keeps track of threads and processes as they start, exec and end.

use std::cell::RefCell;
use std::io;
use std::rc::Rc;

use super::{Session, Task};
use crate::problem::Problem;
use crate::ptrace::procfs;
use crate::space::AddressSpace;
use crate::syscalls::{self, Status};

impl Session<'_> {
    /// Takes a report from a thread whose parent has not reported it yet. It returns the task if
    /// the thread is in a known process; a new process has to wait for its parent.
    pub(super) fn meet_unknown_thread(&mut self, tid: i32, status: Status) -> Option<Task> {
        let pid = procfs::process_of(tid).filter(|_| !matches!(status, Status::Ended(_)));
        let sibling = self.tasks.values().find(|task| Some(task.pid) == pid).cloned();
        match (pid, &sibling) {
            (Some(_), None) => drop(self.unclaimed.insert(tid, (procfs::parent_of(tid), status))),
            (_, Some(task)) => {
                drop((self.tasks.insert(tid, task.clone()), self.already_met.insert(tid)))
            }
            (None, None) => drop((self.unclaimed.remove(&tid), self.already_met.insert(tid))),
        }
        sibling
    }

    /// `parent` is stopped in the system call that has started `tid`, unless it was killed there.
    pub(super) fn adopt(&mut self, tid: i32, parent: i32, task: &Task) {
        if self.already_met.remove(&tid) {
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
        self.reports.extend(self.unclaimed.remove(&tid).map(|(_, status)| (tid, status)));
    }

    /// A parent that is killed while it forks never reports the child.
    pub(super) fn forget(&mut self, tid: i32) {
        let Some(task) = self.tasks.remove(&tid) else { return };
        if self.tasks.values().all(|other| other.pid != task.pid) {
            let is_last = self.tasks.is_empty();
            let orphans = self
                .unclaimed
                .iter()
                .filter(|(_, (parent, _))| is_last || *parent == Some(task.pid));
            for orphan in orphans.map(|(&orphan, _)| orphan).collect::<Vec<_>>() {
                self.adopt(orphan, tid, &task);
            }
        }
    }

    /// Whichever thread calls exec takes on the id of the main one.
    pub(super) fn exec(&mut self, pid: i32) -> io::Result<()> {
        self.tasks.remove(&syscalls::event_tid(pid)?);
        let space = (!self.is_detaching)
            .then(|| AddressSpace::open(pid))
            .transpose()
            .unwrap_or_else(|error| {
                self.warn(&Problem::unfollowed(format!("process {pid} is not traced: {error}")));
                None
            });
        let task = Task { pid, space: space.map(|space| Rc::new(RefCell::new(space))) };
        self.refresh(pid, &task);
        self.tasks.insert(pid, task);
        self.announce_ready();
        Ok(())
    }
}
