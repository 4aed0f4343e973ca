//! The tracer for this machine's own programs.

mod keep_awake;
mod memory;
mod session;
mod start;
mod thread;

use std::sync::mpsc;
use std::time::Duration;

use crate::error::{During, Result};
use crate::notice::{Ending, Listener};
use crate::options::Options;
use crate::system::syscalls;
use crate::target::Target;
use session::Session;

/// How often a wait is interrupted, so that the listener can ask to stop.
const TICK: Duration = Duration::from_millis(25);
/// It is ignored by default, so an empty handler changes little.
const TICK_SIGNAL: libc::c_int = libc::SIGURG;

/// Traces on a thread of its own. That thread has no other children to wait for, and when it ends
/// the kernel lets go of whatever it still holds.
pub(crate) fn run(options: &Options, target: Target, listen: Listener<'_>) -> Result<Ending> {
    let (alive, liveness) = mpsc::channel();
    std::thread::scope(|scope| {
        let session = scope.spawn(move || {
            let mut session = Session::new(options, listen)?;
            let pids = match target {
                Target::Command(command) => session.spawn(*command).map(|()| Vec::new())?,
                Target::Processes(pids) => pids,
            };
            // The handler comes after the start, so that a command inherits what we were given.
            accept_ticks().during("install a signal handler")?;
            let _ = alive.send(syscalls::own_tid());
            session.run(&pids)
        });
        if let Ok(tid) = liveness.recv() {
            while liveness.recv_timeout(TICK) == Err(mpsc::RecvTimeoutError::Timeout) {
                // SAFETY: it takes only numbers, and can reach no other process.
                unsafe { libc::syscall(libc::SYS_tgkill, libc::getpid(), tid, TICK_SIGNAL) };
            }
        }
        session.join().unwrap_or_else(|panic| std::panic::resume_unwind(panic))
    })
}

/// Installs the handler without `SA_RESTART`, so that a tick interrupts a wait.
fn accept_ticks() -> std::io::Result<()> {
    extern "C" fn ignore(_: libc::c_int) {}
    // SAFETY: zeros are a valid `sigaction` and set of signals, and the handler does nothing.
    unsafe {
        let mut action: libc::sigaction = std::mem::zeroed();
        action.sa_sigaction = ignore as *const () as usize;
        syscalls::checked(libc::sigaction(TICK_SIGNAL, &raw const action, std::ptr::null_mut()))?;
        libc::sigaddset(&raw mut action.sa_mask, TICK_SIGNAL);
        libc::pthread_sigmask(libc::SIG_UNBLOCK, &raw const action.sa_mask, std::ptr::null_mut());
    }
    Ok(())
}
