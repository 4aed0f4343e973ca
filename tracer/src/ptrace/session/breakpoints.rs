//! Arms what a process loads, takes its hits, and restores it.

use std::io;

use super::{Session, Task};
use crate::arch::native;
use crate::notice::Notice;
use crate::problem::{Problem, ProblemKind};
use crate::ptrace::thread::TracedThread;
use crate::syscalls;

impl Session<'_> {
    /// Whether the SIGTRAP was one of ours. Anyone can send one, at any address.
    pub(super) fn take_breakpoint(&mut self, tid: i32, task: &Task) -> io::Result<bool> {
        let (Some(space), Some(mut registers)) = (&task.space, syscalls::registers(tid)?) else {
            return Ok(false);
        };
        let counter = *native::counter(&mut registers);
        let address = counter.wrapping_sub(native::MACHINE.trap_length);
        let (probes, memory) = (space.borrow().probes.clone(), space.borrow().memory.clone());
        let Some(reached) = probes.at(address).filter(|_| space.borrow().owns(address)) else {
            return Ok(false);
        };
        // The kernel drops a breakpoint's SIGTRAP if a sent one is pending. On arm64 the breakpoint
        // then traps again; on x86_64 only a nop of several bytes shows that it has been passed.
        let is_ours = syscalls::signal_code(tid)? == native::TRAP_CODE;
        if !is_ours && (counter == address || counter == reached.resume_address()) {
            return Ok(false);
        }
        if reached.is_loader() {
            self.refresh(tid, task);
        }
        let ids = (task.pid.cast_unsigned(), tid.cast_unsigned());
        let (mut thread, options) = (TracedThread::new(tid, &registers, &memory), self.options);
        reached.hits(&mut thread, ids, options, |hit| self.tell(Notice::Hit(hit)));
        if counter != reached.resume_address() {
            *native::counter(&mut registers) = reached.resume_address();
            syscalls::set_registers(tid, &mut registers)?;
        }
        Ok(is_ours)
    }

    /// Arms whatever the process has loaded since we last looked.
    pub(super) fn refresh(&mut self, tid: i32, task: &Task) {
        let Some(space) = &task.space else { return };
        let (mut space, mut problems) = (space.borrow_mut(), Vec::new());
        let modules = self.images.modules(tid, self.options, &mut |problem| problems.push(problem));
        // A thread that has ended has no mappings, which says nothing of its process.
        let modules = modules.ok().filter(|modules| !modules.is_empty());
        let added = modules.map(|modules| space.update(modules)).unwrap_or_default();
        for module in added.iter().filter(|_| !self.should_stop).collect::<Vec<_>>() {
            let (path, sites) = (&module.image.path, module.image.probes().count());
            match space.arm(module, &mut |problem| problems.push(problem)) {
                Ok(()) if sites > 0 => self.tell(Notice::Armed { path, sites }),
                Ok(()) => {}
                Err(error) => {
                    let message = format!("cannot write to its memory: {error}");
                    problems.push(Problem::in_file(ProblemKind::UntracedFile, path, message));
                }
            }
        }
        problems.iter().for_each(|problem| self.warn(problem));
    }

    /// A library that is half-way through `dlclose` may be gone, so a failed write is no fault.
    pub(super) fn restore(&mut self, tid: i32, task: &Task) {
        let Some(mut space) = task.space.as_ref().map(|space| space.borrow_mut()) else { return };
        if space.is_restored() {
            return;
        }
        let modules = self.images.modules(tid, self.options, &mut drop).unwrap_or_default();
        if !modules.is_empty() {
            space.update(modules);
        }
        let _ = space.restore();
    }
}
