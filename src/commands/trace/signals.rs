//! The signals that would end us with breakpoints left in place.

use std::io;
use std::os::unix::process::{CommandExt, ExitStatusExt};
use std::process::{Command, ExitStatus};
use std::sync::{Arc, OnceLock};

use nix::libc;
use nix::sys::signal::{SigHandler, Signal, signal};
use signal_hook::iterator::SignalsInfo;
use signal_hook::iterator::exfiltrator::WithRawSiginfo;

const FATAL: [Signal; 9] = {
    use Signal::*;
    [SIGINT, SIGTERM, SIGHUP, SIGQUIT, SIGUSR1, SIGUSR2, SIGALRM, SIGXCPU, SIGXFSZ]
};

#[derive(Clone, Copy)]
pub struct Caught {
    pub number: i32,
    pub is_from_terminal: bool,
}

pub struct Signals {
    first: Arc<OnceLock<Caught>>,
    /// The signals that were ignored when we started.
    ignored: Vec<Signal>,
}

impl Signals {
    pub fn catch() -> io::Result<Self> {
        let was_ignored = |&one: &Signal| {
            // SAFETY: ignoring a signal runs no code. Each gets its handler just below.
            let before = unsafe { signal(one, SigHandler::SigIgn) };
            matches!(before, Ok(SigHandler::SigIgn))
        };
        let ignored: Vec<_> = FATAL.into_iter().filter(was_ignored).collect();
        // An ignored SIGHUP stays so, as `nohup` has asked for that. The others are caught, since
        // a shell ignores SIGINT for every command in the background.
        let wanted =
            FATAL.into_iter().filter(|one| *one != Signal::SIGHUP || !ignored.contains(one));
        let mut signals = SignalsInfo::<WithRawSiginfo>::new(wanted.map(|one| one as i32))?;
        let first = Arc::new(OnceLock::new());
        let shared = Arc::clone(&first);
        std::thread::spawn(move || {
            for info in &mut signals {
                let is_from_terminal = info.si_code == libc::SI_KERNEL;
                shared.get_or_init(|| Caught { number: info.si_signo, is_from_terminal });
            }
        });
        Ok(Self { first, ignored })
    }

    pub fn caught(&self) -> Option<Caught> {
        self.first.get().copied()
    }

    /// Has the command start as it would have without us.
    pub fn pass_on_ignored(&self, command: &mut Command) {
        let ignored = self.ignored.clone();
        // SAFETY: between fork and exec this only makes system calls, and installs no handler.
        unsafe {
            command.pre_exec(move || {
                ignored
                    .iter()
                    .try_for_each(|&one| signal(one, SigHandler::SigIgn).map(drop))
                    .map_err(Into::into)
            });
        }
    }
}

/// Waits for a child that is no longer traced.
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
