//! The system calls. `nix` cannot pass on real-time signals, which is why these are our own.

use std::io;
use std::mem::MaybeUninit;
use std::os::fd::{AsRawFd, BorrowedFd};

use libc::{c_int, c_void, siginfo_t};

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
    /// It has started a thread or a process. With `is_vfork`, it waits for that one's exec.
    Started {
        is_vfork: bool,
    },
    Exec,
    /// It is about to end. Only a thread that would die with us tells of this.
    Exiting,
}

pub(crate) fn checked<T: Into<i64>>(result: T) -> io::Result<i64> {
    Some(result.into()).filter(|&result| result >= 0).ok_or_else(io::Error::last_os_error)
}

pub(crate) fn own_tid() -> i32 {
    // SAFETY: it takes no arguments.
    unsafe { libc::gettid() }
}

/// Nanoseconds on the monotonic clock, which bpftrace calls `nsecs`.
pub(crate) fn now() -> u64 {
    // SAFETY: zeros are a valid `timespec`, and the pointer is to one.
    let time = unsafe {
        let mut time: libc::timespec = std::mem::zeroed();
        libc::clock_gettime(libc::CLOCK_MONOTONIC, &raw mut time);
        time
    };
    time.tv_sec as u64 * 1_000_000_000 + time.tv_nsec as u64
}

/// Whether `tid` is a thread of process `pid`.
pub(crate) fn is_thread_of(pid: i32, tid: i32) -> bool {
    // SAFETY: it takes only numbers, and signal 0 is never sent.
    let result = checked(unsafe { libc::syscall(libc::SYS_tgkill, pid, tid, 0) });
    !result.is_err_and(|error| is_gone(&error))
}

/// Whether two processes have one address space. A kernel that cannot tell says no.
pub(crate) fn share_memory(one: i32, other: i32) -> bool {
    const KCMP_VM: c_int = 1;
    // SAFETY: it takes only numbers.
    unsafe { libc::syscall(libc::SYS_kcmp, one, other, KCMP_VM, 0, 0) == 0 }
}

/// A thread can be killed at any time. It then reports that next, so this is no fault.
pub(crate) fn is_gone(error: &io::Error) -> bool {
    error.raw_os_error() == Some(libc::ESRCH)
}

/// For `or_else`, where a thread that has gone needs nothing more.
pub(crate) fn unless_gone(error: io::Error) -> io::Result<()> {
    if is_gone(&error) { Ok(()) } else { Err(error) }
}

/// For the requests whose argument is a number.
fn command(request: Request, tid: i32, argument: c_int) -> io::Result<()> {
    // SAFETY: no pointer is passed.
    checked(unsafe { libc::ptrace(request, tid, 0_usize, argument as usize) }).map(drop)
}

const FOLLOW: c_int = libc::PTRACE_O_TRACECLONE
    | libc::PTRACE_O_TRACEFORK
    | libc::PTRACE_O_TRACEVFORK
    | libc::PTRACE_O_TRACEEXEC;

pub(crate) fn seize(tid: i32, dies_with_us: bool) -> io::Result<()> {
    command(
        libc::PTRACE_SEIZE,
        tid,
        FOLLOW | if dies_with_us { libc::PTRACE_O_EXITKILL } else { 0 },
    )
}

/// A main thread that has ended cannot be let go, and its whole process would be killed when we
/// leave. So a thread that dies with us stops before its end, where this is taken back.
pub(crate) fn set_dies_with_us(tid: i32, dies_with_us: bool) -> io::Result<()> {
    let more = if dies_with_us { libc::PTRACE_O_EXITKILL | libc::PTRACE_O_TRACEEXIT } else { 0 };
    command(libc::PTRACE_SETOPTIONS, tid, FOLLOW | more)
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

/// Whether a stopped thread is about to take a signal that `is_trap` accepts. A breakpoint's signal
/// is never blocked.
pub(crate) fn has_trap_pending(tid: i32, is_trap: impl Fn(c_int) -> bool) -> io::Result<bool> {
    #[repr(C)]
    struct Window {
        first: u64,
        flags: u32,
        count: i32,
    }
    let mut blocked = 0_u64;
    // SAFETY: the request writes as many bytes as it is told.
    checked(unsafe { libc::ptrace(libc::PTRACE_GETSIGMASK, tid, 8_usize, &raw mut blocked) })?;
    let is_due = |signal: c_int| is_trap(signal) && blocked >> (signal - 1) & 1 == 0;
    let mut window = Window { first: 0, flags: 0, count: 32 };
    loop {
        // SAFETY: zeros are a valid `siginfo_t`, and the request writes at most `count` of them.
        let (pending, count) = unsafe {
            let mut pending: [siginfo_t; 32] = std::mem::zeroed();
            let request = libc::PTRACE_PEEKSIGINFO;
            let count = checked(libc::ptrace(request, tid, &raw const window, &raw mut pending))?;
            (pending, count as usize)
        };
        let has_trap = pending[..count].iter().any(|signal| is_due(signal.si_signo));
        if has_trap || count < pending.len() {
            return Ok(has_trap);
        }
        window.first += count as u64;
    }
}

/// A 32-bit tracer must not cut an address that is too wide, as it would then name other memory.
fn pointer(address: u64) -> io::Result<*mut c_void> {
    let address = usize::try_from(address).map_err(|_| io::Error::from_raw_os_error(libc::EFAULT));
    address.map(std::ptr::without_provenance_mut)
}

/// A word of a stopped thread's memory, even where the thread itself may not read.
pub(crate) fn read_word(tid: i32, address: u64) -> io::Result<usize> {
    let (address, mut word) = (pointer(address)?, 0_usize);
    let (request, tid) = (libc::PTRACE_PEEKDATA as libc::c_long, libc::c_long::from(tid));
    // SAFETY: the system call, unlike the C library's wrapper, writes one word to its last argument.
    checked(unsafe { libc::syscall(libc::SYS_ptrace, request, tid, address, &raw mut word) })?;
    Ok(word)
}

pub(crate) fn write_word(tid: i32, address: u64, word: usize) -> io::Result<()> {
    // SAFETY: the address is in the other process, and the word is passed by value.
    checked(unsafe { libc::ptrace(libc::PTRACE_POKEDATA, tid, pointer(address)?, word) }).map(drop)
}

/// Reads as far as the thread itself could. It need not be stopped.
pub(crate) fn copy_from(tid: i32, address: u64, buffer: &mut [u8]) -> io::Result<usize> {
    let ours = libc::iovec { iov_base: buffer.as_mut_ptr().cast(), iov_len: buffer.len() };
    let theirs = libc::iovec { iov_base: pointer(address)?, ..ours };
    // SAFETY: the kernel keeps within `buffer`, and the other address is in the other process.
    let count = unsafe { libc::process_vm_readv(tid, &raw const ours, 1, &raw const theirs, 1, 0) };
    checked(count as i64).map(|count| count as usize)
}

pub(crate) fn copy_to(tid: i32, address: u64, bytes: &[u8]) -> io::Result<()> {
    let ours = libc::iovec { iov_base: bytes.as_ptr().cast_mut().cast(), iov_len: bytes.len() };
    let theirs = libc::iovec { iov_base: pointer(address)?, ..ours };
    // SAFETY: the kernel only reads `bytes`, and the other address is in the other process.
    let count =
        unsafe { libc::process_vm_writev(tid, &raw const ours, 1, &raw const theirs, 1, 0) };
    match checked(count as i64)? as usize {
        count if count == bytes.len() => Ok(()),
        _ => Err(io::ErrorKind::WriteZero.into()),
    }
}

/// Returns how many bytes the kernel has read or written.
fn transfer(request: Request, tid: i32, set: c_int, bytes: &mut [u8]) -> io::Result<usize> {
    let mut vector = libc::iovec { iov_base: bytes.as_mut_ptr().cast(), iov_len: bytes.len() };
    // SAFETY: the kernel keeps within the length that it is given.
    checked(unsafe { libc::ptrace(request, tid, set as usize, &raw mut vector) })?;
    Ok(vector.iov_len)
}

/// A set of a stopped thread's registers, laid out as the thread's own architecture has it.
pub(crate) fn register_set(tid: i32, set: c_int) -> io::Result<Vec<u8>> {
    /// All that we need of any set is within this.
    const LONGEST: usize = 512;
    let mut bytes = vec![0; LONGEST];
    let length = transfer(libc::PTRACE_GETREGSET, tid, set, &mut bytes)?;
    bytes.truncate(length);
    Ok(bytes)
}

pub(crate) fn write_register_set(tid: i32, set: c_int, bytes: &mut [u8]) -> io::Result<()> {
    transfer(libc::PTRACE_SETREGSET, tid, set, bytes).map(drop)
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

/// What the kernel has for us of one thread.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Standing {
    /// It is not ours, or is no more.
    Stranger,
    Quiet,
    HasReport,
}

/// Asks without taking the report. With `None`, it asks of all that this thread traces.
pub(crate) fn standing(tid: Option<i32>) -> Standing {
    let (kind, id) = tid.map_or((libc::P_ALL, 0), |tid| (libc::P_PID, tid.cast_unsigned()));
    match look_ahead(kind, id, libc::__WNOTHREAD) {
        Ok(None) => Standing::Quiet,
        Ok(Some(_)) => Standing::HasReport,
        Err(_) => Standing::Stranger,
    }
}

/// Collects a thread that another thread of ours traces, if it has ended.
pub(crate) fn reap(tid: i32) -> Option<Status> {
    look_ahead(libc::P_PID, tid.cast_unsigned(), 0)
        .ok()?
        .filter(|&code| code != libc::CLD_TRAPPED)?;
    let mut status = 0;
    // SAFETY: the pointer is to an `int`.
    (unsafe { libc::waitpid(tid, &raw mut status, libc::__WALL) } == tid)
        .then(|| Status::of(status))
}

/// Ends a child of ours that has only one thread, and leaves no trace of it.
pub(crate) fn kill_and_reap(pid: i32) -> io::Result<()> {
    // SAFETY: this takes no pointer.
    checked(unsafe { libc::kill(pid, libc::SIGKILL) })?;
    loop {
        let mut status = 0;
        // SAFETY: the pointer is to an `int`.
        match checked(unsafe { libc::waitpid(pid, &raw mut status, libc::__WALL) }) {
            // It stops once more on its way out.
            Ok(_) if libc::WIFSTOPPED(status) => resume(pid, 0).or_else(unless_gone)?,
            Err(error) if error.kind() == io::ErrorKind::Interrupted => {}
            result => return result.map(drop),
        }
    }
}

/// The `si_code` of the report that is waiting, if one is.
fn look_ahead(kind: libc::idtype_t, id: u32, more: c_int) -> io::Result<Option<c_int>> {
    let options = libc::WEXITED | libc::WNOHANG | libc::WNOWAIT | libc::__WALL | more;
    // SAFETY: zeros are a valid `siginfo_t`, and `waitid` writes no more than one.
    let info = unsafe {
        let mut info: siginfo_t = std::mem::zeroed();
        checked(libc::waitid(kind, id, &raw mut info, options))?;
        info
    };
    Ok((info.si_signo != 0).then_some(info.si_code))
}

impl Status {
    fn of(raw: c_int) -> Self {
        match (raw >> 16, libc::WSTOPSIG(raw)) {
            _ if !libc::WIFSTOPPED(raw) => Self::Ended(raw),
            (0, signal) => Self::Signal(signal),
            (libc::PTRACE_EVENT_EXEC, _) => Self::Exec,
            (libc::PTRACE_EVENT_STOP, libc::SIGTRAP) => Self::Paused,
            (libc::PTRACE_EVENT_STOP, _) => Self::GroupStop,
            (libc::PTRACE_EVENT_EXIT, _) => Self::Exiting,
            (event, _) => Self::Started { is_vfork: event == libc::PTRACE_EVENT_VFORK },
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
