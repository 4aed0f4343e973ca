//! The system calls. `nix` cannot pass on real-time signals, which is why these are our own.

use std::io;
use std::mem::MaybeUninit;
use std::os::fd::{AsRawFd, BorrowedFd};

use libc::{c_int, c_void, siginfo_t, user_regs_struct};

#[cfg(target_env = "gnu")]
type Request = libc::c_uint;
#[cfg(not(target_env = "gnu"))]
type Request = c_int;

/// What `waitpid` says of a thread.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Status {
    /// It has ended, with this raw status.
    Ended(c_int),
    /// The signal is about to be delivered.
    Signal(c_int),
    /// It has been stopped by job control.
    GroupStop,
    /// Stopped for us, or because it is new.
    Paused,
    /// It has started a thread or a process.
    Started,
    Exec,
}

pub(crate) fn checked<T: Into<i64>>(result: T) -> io::Result<i64> {
    Some(result.into()).filter(|&result| result >= 0).ok_or_else(io::Error::last_os_error)
}

pub(crate) fn own_tid() -> i32 {
    // SAFETY: it takes no arguments.
    unsafe { libc::gettid() }
}

/// For the requests whose argument is a number.
fn command(request: Request, tid: i32, argument: c_int) -> io::Result<()> {
    // SAFETY: no pointer is passed.
    checked(unsafe { libc::ptrace(request, tid, 0_usize, argument as usize) }).map(drop)
}

pub(crate) fn seize(tid: i32, dies_with_us: bool) -> io::Result<()> {
    use libc::*;
    let follow =
        PTRACE_O_TRACECLONE | PTRACE_O_TRACEFORK | PTRACE_O_TRACEVFORK | PTRACE_O_TRACEEXEC;
    command(PTRACE_SEIZE, tid, follow | if dies_with_us { PTRACE_O_EXITKILL } else { 0 })
}

pub(crate) fn interrupt(tid: i32) -> io::Result<()> {
    command(libc::PTRACE_INTERRUPT, tid, 0)
}

pub(crate) fn resume(tid: i32, signal: c_int) -> io::Result<()> {
    command(libc::PTRACE_CONT, tid, signal)
}

/// Leaves a thread in its job-control stop, from which SIGCONT can wake it.
pub(crate) fn listen(tid: i32) -> io::Result<()> {
    command(libc::PTRACE_LISTEN, tid, 0)
}

pub(crate) fn detach(tid: i32, signal: c_int) -> io::Result<()> {
    command(libc::PTRACE_DETACH, tid, signal)
}

/// The other thread's id at an event: the new one, or the one that called exec.
pub(crate) fn event_tid(tid: i32) -> io::Result<i32> {
    let mut message: libc::c_ulong = 0;
    // SAFETY: the request writes one `unsigned long`.
    checked(unsafe { libc::ptrace(libc::PTRACE_GETEVENTMSG, tid, 0_usize, &raw mut message) })?;
    Ok(message as i32)
}

/// The `si_code` of the signal that is about to be delivered.
pub(crate) fn signal_code(tid: i32) -> io::Result<c_int> {
    let mut info = MaybeUninit::<siginfo_t>::zeroed();
    // SAFETY: the request writes one `siginfo_t`, for which zeros are valid too.
    unsafe {
        checked(libc::ptrace(libc::PTRACE_GETSIGINFO, tid, 0_usize, info.as_mut_ptr()))?;
        Ok(info.assume_init().si_code)
    }
}

/// # Safety
/// Any bytes must make a valid `T`.
unsafe fn transfer<T>(request: Request, tid: i32, set: c_int, value: &mut T) -> io::Result<usize> {
    let mut vector = libc::iovec {
        iov_base: std::ptr::from_mut(value).cast::<c_void>(),
        iov_len: size_of::<T>(),
    };
    // SAFETY: the kernel keeps within the length that it is given.
    checked(unsafe { libc::ptrace(request, tid, set as usize, &raw mut vector) })?;
    Ok(vector.iov_len)
}

/// `None` for a 32-bit thread, whose registers are laid out otherwise.
pub(crate) fn registers(tid: i32) -> io::Result<Option<user_regs_struct>> {
    // SAFETY: the struct is all integers.
    unsafe {
        let mut registers: user_regs_struct = std::mem::zeroed();
        let length = transfer(libc::PTRACE_GETREGSET, tid, libc::NT_PRSTATUS, &mut registers)?;
        Ok((length == size_of_val(&registers)).then_some(registers))
    }
}

pub(crate) fn set_registers(tid: i32, registers: &mut user_regs_struct) -> io::Result<()> {
    // SAFETY: the struct is all integers.
    unsafe { transfer(libc::PTRACE_SETREGSET, tid, libc::NT_PRSTATUS, registers).map(drop) }
}

/// The first bytes of another set of registers.
pub(crate) fn register_bytes<const N: usize>(tid: i32, set: c_int) -> io::Result<[u8; N]> {
    let mut bytes = [0; N];
    // SAFETY: they are bytes.
    unsafe { transfer(libc::PTRACE_GETREGSET, tid, set, &mut bytes) }.map(|_| bytes)
}

/// The next change in any thread that this thread traces. `None` if a signal came first or, when
/// it may not block, if there is none yet.
pub(crate) fn wait(may_block: bool) -> io::Result<Option<(i32, Status)>> {
    let (mut status, blocking) = (0, if may_block { 0 } else { libc::WNOHANG });
    // SAFETY: the pointer is to an `int`.
    let tid =
        unsafe { libc::waitpid(-1, &raw mut status, libc::__WALL | libc::__WNOTHREAD | blocking) };
    match checked(tid) {
        Ok(0) => Ok(None),
        Ok(_) => Ok(Some((tid, Status::of(status)))),
        Err(error) if error.kind() == io::ErrorKind::Interrupted => Ok(None),
        Err(error) => Err(error),
    }
}

/// What [`wait`] would say of a stop of `pid`, which it still will. `None` if it has ended.
pub(crate) fn peek(pid: i32) -> Option<Status> {
    let options = libc::WSTOPPED | libc::WEXITED | libc::WNOWAIT | libc::__WALL;
    loop {
        // SAFETY: zeros are a valid `siginfo_t`, and after `waitid` it is that of a child.
        let (result, code, status) = unsafe {
            let mut info: siginfo_t = std::mem::zeroed();
            let result =
                checked(libc::waitid(libc::P_PID, pid.cast_unsigned(), &raw mut info, options));
            (result, info.si_code, info.si_status())
        };
        if !result.is_err_and(|error| error.kind() == io::ErrorKind::Interrupted) {
            return (code == libc::CLD_TRAPPED).then(|| Status::of(status << 8 | 0x7f));
        }
    }
}

impl Status {
    fn of(raw: c_int) -> Self {
        match (raw >> 16, libc::WSTOPSIG(raw)) {
            _ if !libc::WIFSTOPPED(raw) => Self::Ended(raw),
            (0, signal) => Self::Signal(signal),
            (libc::PTRACE_EVENT_EXEC, _) => Self::Exec,
            (libc::PTRACE_EVENT_STOP, libc::SIGTRAP) => Self::Paused,
            (libc::PTRACE_EVENT_STOP, _) => Self::GroupStop,
            _ => Self::Started,
        }
    }
}

/// Waits until one of `files` can be read or has been closed, and says which.
pub(crate) fn await_input<const N: usize>(files: [BorrowedFd<'_>; N]) -> io::Result<[bool; N]> {
    let mut requests =
        files.map(|file| libc::pollfd { fd: file.as_raw_fd(), events: libc::POLLIN, revents: 0 });
    loop {
        // SAFETY: the pointer is to `N` requests, whose descriptors are open while we borrow them.
        match checked(unsafe { libc::poll(requests.as_mut_ptr(), N as libc::nfds_t, -1) }) {
            Ok(_) => return Ok(requests.map(|request| request.revents != 0)),
            Err(error) if error.kind() == io::ErrorKind::Interrupted => {}
            Err(error) => return Err(error),
        }
    }
}
