//! Arms what a process loads, takes its hits, and restores it.

use std::io;

use super::{Session, Task};
use crate::Notice;
use crate::arch::{machine, native};
use crate::ptrace::calls;
use crate::ptrace::thread::Traced;

impl Session<'_> {
    /// Whether the SIGTRAP was one of ours. Anyone can send one, at any address.
    pub(super) fn take_breakpoint(&mut self, tid: i32, task: &Task) -> io::Result<bool> {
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
    pub(super) fn refresh(&mut self, tid: i32, task: &Task) {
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

    /// A library that is half-way through `dlclose` may be gone, so a failed write is no fault.
    pub(super) fn restore(&mut self, tid: i32, task: &Task) {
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
