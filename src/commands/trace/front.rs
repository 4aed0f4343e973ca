//! Splits the command in two. The front is the process that the user started, and may be killed or
//! suspended at any time. The worker traces, outside the front's process group.
//!
//! They share a socket. The front passes its signals on, and its end shows as the socket's. The
//! worker sends back the exit status.

use std::fs::File;
use std::io::{Read, Write};
use std::os::unix::net::UnixStream;
use std::os::unix::process::CommandExt;
use std::process::Command;
use std::sync::atomic::{AtomicBool, Ordering};
use std::sync::{Arc, OnceLock};
use std::time::{Duration, Instant};

use anyhow::{Context, Result, bail};
use nix::libc;
use nix::sys::signal::{SigSet, SigmaskHow};
use nix::unistd::{self, ForkResult, Pid};

use super::signals::{self, Caught};
use crate::output::{Status, complain};

/// Signals that come closer together than this are one request, as `timeout` sends two.
const ECHO: Duration = Duration::from_millis(500);

pub struct Worker {
    front: UnixStream,
    wishes: Arc<Wishes>,
    /// The signals that were blocked when the user started us.
    inherited_mask: SigSet,
}

#[derive(Default)]
struct Wishes {
    stop: OnceLock<(Caught, Instant)>,
    is_impatient: AtomicBool,
    is_suspended: AtomicBool,
    has_released_front: AtomicBool,
}

/// Runs `work` in the worker, and returns its exit status in the front. There must be no other thread.
pub fn run_in_worker(has_command: bool, work: impl FnOnce(&Worker) -> Result<u8>) -> Result<u8> {
    let (near, far) = UnixStream::pair().context("cannot make a socket")?;
    let wanted = signals::wanted();
    let inherited_mask = wanted.thread_swap_mask(SigmaskHow::SIG_BLOCK)?;
    // SAFETY: the process has one thread, so the child may go on as the parent would.
    match unsafe { unistd::fork() }.context("cannot start the tracer")? {
        ForkResult::Parent { child } => {
            drop((far, work));
            wait_in_front(near, &wanted, child)
        }
        ForkResult::Child => {
            drop(near);
            let worker = Worker { front: far, wishes: Arc::default(), inherited_mask };
            let status = worker.settle(&wanted, has_command).and_then(|()| work(&worker));
            let status = status.unwrap_or_else(|error| {
                complain(format_args!("{error:#}"));
                Status::CouldNotRun as u8
            });
            worker.tell_front(status, false);
            std::process::exit(status.into())
        }
    }
}

fn wait_in_front(mut socket: UnixStream, wanted: &SigSet, worker: Pid) -> Result<u8> {
    let sender = socket.try_clone()?;
    // A worker that has gone needs no message.
    let send = move |signal: i32, flag: bool| _ = (&sender).write_all(&[signal as u8, flag.into()]);
    signals::listen(wanted, move |Caught { signal, is_from_terminal }| {
        send(signal, is_from_terminal);
        if signal == libc::SIGTSTP {
            signals::suspend()
                .unwrap_or_else(|error| complain(format_args!("cannot suspend: {error}")));
            send(libc::SIGCONT, false);
        }
    })?;
    let mut answer = [0; 2];
    let answered = socket.read_exact(&mut answer);
    let [status, is_staying] = answer;
    if is_staying == 0 {
        let ending = signals::wait_for(worker.as_raw().cast_unsigned());
        if answered.is_err() {
            bail!(
                "the tracer, process {worker}, has died ({}); what it traced may keep its breakpoints",
                ending?
            );
        }
    }
    Ok(status)
}

impl Worker {
    fn settle(&self, wanted: &SigSet, has_command: bool) -> Result<()> {
        SigSet::all().thread_block()?;
        // `killall usdt` must not reach us.
        nix::sys::prctl::set_name(c"probe-tracer")?;
        if !has_command {
            unistd::setsid()?;
        }
        let wishes = self.wishes.clone();
        signals::listen(wanted, move |caught| {
            if caught.signal != libc::SIGTSTP {
                wishes.take(caught);
            }
        })?;
        let (mut front, wishes) = (self.front.try_clone()?, self.wishes.clone());
        std::thread::Builder::new().spawn(move || {
            let mut message = [0; 2];
            while front.read_exact(&mut message).is_ok() {
                wishes
                    .take(Caught { signal: message[0].into(), is_from_terminal: message[1] == 1 });
            }
            if has_command && !wishes.has_released_front.load(Ordering::SeqCst) {
                // The front was killed, and the kernel now kills the command along with us.
                std::process::exit(Status::CouldNotRun as i32);
            }
            wishes.is_suspended.store(false, Ordering::Relaxed);
            wishes.stop.get_or_init(|| {
                (Caught { signal: libc::SIGKILL, is_from_terminal: false }, Instant::now())
            });
        })?;
        Ok(())
    }

    /// Has the command start as it would have without us.
    pub fn prepare(&self, command: &mut Command) {
        let mask = self.inherited_mask;
        // SAFETY: between fork and exec this only makes a system call.
        unsafe { command.pre_exec(move || Ok(mask.thread_set_mask()?)) };
    }

    /// Leaves the front's process group, once a command has inherited it.
    pub fn leave_group(&self) -> nix::Result<()> {
        unistd::setpgid(Pid::from_raw(0), Pid::from_raw(0))
    }

    pub fn stop_request(&self) -> Option<Caught> {
        self.wishes.stop.get().map(|(caught, _)| *caught)
    }

    /// Whether the user has asked a second time to stop.
    pub fn is_impatient(&self) -> bool {
        self.wishes.is_impatient.load(Ordering::Relaxed)
    }

    /// Whether Ctrl-Z has stopped the front, so that the terminal is another program's.
    pub fn is_suspended(&self) -> bool {
        self.wishes.is_suspended.load(Ordering::Relaxed)
    }

    /// Lets the front exit while we stay, and lets go of the streams that its caller may wait on.
    pub fn release_front(&self, status: u8) -> Result<()> {
        self.tell_front(status, true);
        let nothing = File::options().read(true).write(true).open("/dev/null")?;
        unistd::dup2_stdin(&nothing)?;
        unistd::dup2_stdout(&nothing)?;
        Ok(unistd::dup2_stderr(&nothing)?)
    }

    fn tell_front(&self, status: u8, is_staying: bool) {
        if !self.wishes.has_released_front.swap(true, Ordering::SeqCst) {
            // A front that has gone needs no status.
            _ = (&self.front).write_all(&[status, is_staying.into()]);
        }
    }
}

impl Wishes {
    fn take(&self, caught: Caught) {
        if matches!(caught.signal, libc::SIGTSTP | libc::SIGCONT) {
            return self.is_suspended.store(caught.signal == libc::SIGTSTP, Ordering::Relaxed);
        }
        let (_, first) = self.stop.get_or_init(|| (caught, Instant::now()));
        self.is_impatient.fetch_or(first.elapsed() > ECHO, Ordering::Relaxed);
    }
}
