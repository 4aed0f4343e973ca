//! Takes signals as messages. They are blocked and not handled, so that a command inherits what each
//! is set to do.

use std::io;
use std::os::unix::process::ExitStatusExt;
use std::process::ExitStatus;

use nix::libc;
use nix::sys::signal::{SigSet, SigmaskHow, Signal, raise};
use nix::sys::signalfd::{SfdFlags, SignalFd};

#[derive(Clone, Copy)]
pub struct Caught {
    pub signal: i32,
    pub is_from_terminal: bool,
}

/// Those that would end or suspend us, and can be caught.
pub fn wanted() -> SigSet {
    use Signal::*;
    let mut set = SigSet::all();
    for signal in Signal::iterator() {
        let is_harmless =
            matches!(signal, SIGCHLD | SIGCONT | SIGURG | SIGWINCH | SIGTTIN | SIGTTOU);
        // `nohup` ignores SIGHUP on purpose. A shell ignores these two for any command in the background.
        if is_harmless || is_ignored(signal) && !matches!(signal, SIGINT | SIGQUIT) {
            set.remove(signal);
        }
    }
    set
}

fn is_ignored(signal: Signal) -> bool {
    // SAFETY: zeros are a valid `sigaction`, and without a new one the call only reads the old.
    unsafe {
        let mut action: libc::sigaction = std::mem::zeroed();
        libc::sigaction(signal as i32, std::ptr::null(), &raw mut action);
        action.sa_sigaction == libc::SIG_IGN
    }
}

/// Calls `take` on a new thread for each signal in `set`, which must be blocked.
pub fn listen(set: &SigSet, take: impl Fn(Caught) + Send + 'static) -> io::Result<()> {
    let signals = SignalFd::with_flags(set, SfdFlags::SFD_CLOEXEC)?;
    let listen = move || {
        for info in signals {
            let is_from_terminal = info.ssi_code == libc::SI_KERNEL;
            take(Caught { signal: info.ssi_signo.cast_signed(), is_from_terminal });
        }
    };
    std::thread::Builder::new().spawn(listen).map(drop)
}

/// Does what Ctrl-Z would have done, and returns when the process is continued.
pub fn suspend() -> nix::Result<()> {
    let before = SigSet::from(Signal::SIGTSTP).thread_swap_mask(SigmaskHow::SIG_UNBLOCK)?;
    raise(Signal::SIGTSTP).and(before.thread_set_mask())
}

/// Waits for a child that is not traced.
pub fn wait_for(pid: u32) -> io::Result<ExitStatus> {
    let mut status = 0;
    // SAFETY: the pointer is to an `int`.
    while unsafe { libc::waitpid(pid.cast_signed(), &raw mut status, 0) } < 0 {
        let error = io::Error::last_os_error();
        if error.kind() != io::ErrorKind::Interrupted {
            return Err(error);
        }
    }
    Ok(ExitStatus::from_raw(status))
}
