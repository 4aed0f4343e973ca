//! Starts a command under the tracer.

use std::ffi::OsStr;
use std::io::{self, Read, Write};
use std::os::fd::AsRawFd;
use std::os::unix::ffi::OsStrExt;
use std::os::unix::process::CommandExt;
use std::process::Command;

use usdt_notes::ProbeFile;

use crate::error::{During, Error, Result};
use crate::system::excerpt::{Excerpt, open_regular};
use crate::system::procfs;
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
        syscalls::set_dies_with_us(pid, true).or_else(syscalls::unless_gone)?;
        Ok(pid)
    });
    drop(go_writer);
    let started = starter.join().unwrap_or_else(|panic| std::panic::resume_unwind(panic));
    match (seized, started) {
        (Some(Err(error)), _) => Err(error).during(format!("use ptrace on {program}")),
        (Some(Ok(pid)), Ok(())) => match mistaken_for_a_script(pid, &program) {
            None => Ok(pid),
            Some(error) => {
                syscalls::kill_and_reap(pid).during(format!("end the shell that has {program}"))?;
                Err(Error::Start { program, error })
            }
        },
        (_, started) => {
            let error = started.err().unwrap_or_else(|| io::Error::other("it was killed at once"));
            Err(Error::Start { program, error })
        }
    }
}

/// The C library gives the shell any file that the kernel cannot run. If that is a binary, this says
/// why it does not run, before the shell takes its bytes for commands.
fn mistaken_for_a_script(pid: i32, program: &str) -> Option<io::Error> {
    const SHELL: &str = "/bin/sh";
    let folder = procfs::folder(pid);
    let line = std::fs::read(folder.join("cmdline")).ok()?;
    let mut words = line.split(|&byte| byte == 0).map(OsStr::from_bytes);
    if program == SHELL || words.next()? != SHELL {
        return None;
    }
    let file = open_regular(&folder.join("cwd").join(words.next()?)).ok()?;
    let excerpt = Excerpt::read(&file).ok()??;
    let what = match ProbeFile::parse(&excerpt).map(|elf| elf.architecture()) {
        Ok(Some(architecture)) => format!("for {architecture}"),
        Ok(None) => "for another architecture".to_owned(),
        Err(_) => "that is damaged".to_owned(),
    };
    let message = format!("it is an ELF file {what}, and the kernel does not take it as a program");
    Some(io::Error::new(io::ErrorKind::InvalidInput, message))
}
