//! Starts a command under the tracer.

use std::io::{self, Read, Write};
use std::os::fd::AsRawFd;
use std::os::unix::process::CommandExt;
use std::process::Command;

use crate::error::{During, Error, Result};
use crate::system::syscalls::{self, Status};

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
        // If the exec has failed, the process is gone, and `spawn` says why.
        syscalls::set_dies_with_us(pid, true)
            .or_else(|e| if syscalls::is_gone(&e) { Ok(()) } else { Err(e) })?;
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
