//! Takes hold of a new process, or of a running one.

use std::collections::{BTreeSet, VecDeque};
use std::io::{self, Read, Write};
use std::os::fd::AsRawFd;
use std::os::unix::process::CommandExt;
use std::process::Command;

use super::{PAUSE, procfs};
use crate::error::{During, Error, Result};
use crate::loaded::threads_of;
use crate::syscalls::{self, Status};

/// Returns the process, stopped at its exec, with that stop still to be collected.
pub(super) fn spawn(mut command: Command) -> Result<i32> {
    let program = command.get_program().to_string_lossy().into_owned();
    let ((mut pid_reader, pid_writer), (go_reader, mut go_writer)) =
        io::pipe().and_then(|first| Ok((first, io::pipe()?))).during("make a pipe")?;
    let ours = go_writer.as_raw_fd();
    let wait_to_be_seized = move || {
        // SAFETY: in the child, nothing else uses this copy of the descriptor.
        unsafe { libc::close(ours) };
        (&pid_writer).write_all(&std::process::id().to_ne_bytes())?;
        (&go_reader).read_exact(&mut [0])
    };
    // SAFETY: between fork and exec, the closure only makes system calls.
    unsafe { command.pre_exec(wait_to_be_seized) };
    // `spawn` returns only after the exec, which waits for us.
    let starter = std::thread::spawn(move || command.spawn().map(drop));
    let mut pid = [0; 4];
    let seized = pid_reader.read_exact(&mut pid).ok().map(|()| {
        let pid = i32::from_ne_bytes(pid);
        syscalls::seize(pid, true)?;
        go_writer.write_all(&[1])?;
        while let Some(status) = syscalls::peek(pid).filter(|&status| status != Status::Exec) {
            syscalls::resume(pid, if let Status::Signal(signal) = status { signal } else { 0 })?;
        }
        Ok(pid)
    });
    drop(go_writer);
    let started = starter.join().unwrap_or_else(|panic| std::panic::resume_unwind(panic));
    match (seized, started) {
        (Some(Err(error)), _) => Err(error).during(format!("use ptrace on {program}")),
        (Some(Ok(pid)), Ok(())) => Ok(pid),
        (_, started) => {
            let error = started.err().unwrap_or_else(|| io::Error::other("it was killed at once"));
            Err(Error::Start { program, error })
        }
    }
}

/// Every thread of a process, and what each reported when it stopped.
#[derive(Default)]
pub(super) struct Seized {
    pub threads: BTreeSet<i32>,
    pub reports: VecDeque<(i32, Status)>,
}

impl Seized {
    /// Stops the threads until no new one appears. One that is only seized could be half-way
    /// through starting another, which would then meet a breakpoint with no tracer.
    pub fn attach(&mut self, pid: i32) -> io::Result<()> {
        let mut seen = BTreeSet::new();
        loop {
            let mut new = threads_of(pid)?;
            new.retain(|&tid| seen.insert(tid));
            if new.is_empty() {
                return match self.threads.is_empty() {
                    true => Err(io::Error::other("it has ended")),
                    false => Ok(()),
                };
            }
            let mut running = BTreeSet::new();
            for tid in new {
                running.extend(self.seize(tid)?.then_some(tid));
            }
            while !running.is_empty() {
                if let Some((tid, status)) = syscalls::wait(false)? {
                    running.remove(&tid);
                    self.reports.push_back((tid, status));
                } else {
                    running.retain(|&tid| !procfs::has_ended(tid));
                    std::thread::sleep(PAUSE);
                }
            }
        }
    }

    /// Whether it is newly ours: it may have ended, or have been started by a thread of ours.
    fn seize(&mut self, tid: i32) -> io::Result<bool> {
        let us = syscalls::own_tid();
        match syscalls::seize(tid, false) {
            Ok(()) => {
                let _ = syscalls::interrupt(tid);
                Ok(self.threads.insert(tid))
            }
            Err(_) if procfs::has_ended(tid) || procfs::tracer_of(tid) == Some(us) => Ok(false),
            Err(error) => {
                Err(io::Error::new(error.kind(), format!("{error}: {}", procfs::refusal(tid))))
            }
        }
    }
}
