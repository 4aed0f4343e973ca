//! What `/proc` knows of a thread, where ptrace does not tell.

use crate::arch::native::PLAIN_FORKS;
use crate::memory::ProcessMemory;

fn field(tid: i32, name: &str) -> Option<String> {
    let status = std::fs::read(format!("/proc/{tid}/status")).ok()?;
    let status = String::from_utf8_lossy(&status);
    status
        .lines()
        .find_map(|line| Some(line.strip_prefix(name)?.strip_prefix(':')?.trim().to_owned()))
}

pub(super) fn process_of(tid: i32) -> Option<i32> {
    field(tid, "Tgid")?.parse().ok()
}

pub(super) fn parent_of(tid: i32) -> Option<i32> {
    field(tid, "PPid")?.parse().ok()
}

pub(super) fn tracer_of(tid: i32) -> Option<i32> {
    field(tid, "TracerPid")?.parse().ok().filter(|&tracer| tracer != 0)
}

/// A main thread that ends before the others reports nothing until they have ended too.
pub(super) fn has_ended(tid: i32) -> bool {
    field(tid, "State").is_none_or(|state| state.starts_with(['Z', 'X']))
}

/// Whether the thread has a SIGTRAP that it is about to take. A breakpoint's is never blocked.
pub(super) fn has_trap_pending(tid: i32) -> bool {
    let has_trap = |name| {
        let set = field(tid, name).and_then(|set| u64::from_str_radix(&set, 16).ok());
        set.is_some_and(|set| set >> (libc::SIGTRAP - 1) & 1 == 1)
    };
    has_trap("SigPnd") && !has_trap("SigBlk")
}

/// Whether the process that `tid` is just starting shares its memory, as under vfork.
pub(super) fn is_sharing_memory(tid: i32, memory: &ProcessMemory) -> Option<bool> {
    let call = std::fs::read_to_string(format!("/proc/{tid}/syscall")).ok()?;
    let mut words = call.split_whitespace();
    let number: libc::c_long = words.next()?.parse().ok()?;
    let mut flags = u64::from_str_radix(words.next()?.strip_prefix("0x")?, 16).ok()?.to_ne_bytes();
    match number {
        libc::SYS_clone => {}
        libc::SYS_clone3 => memory.read_exact(u64::from_ne_bytes(flags), &mut flags).ok()?,
        _ => return Some(PLAIN_FORKS.iter().find(|(fork, _)| *fork == number)?.1),
    }
    Some(u64::from_ne_bytes(flags) & libc::CLONE_VM as u64 != 0)
}

/// The likely cause of a refusal to attach.
pub(super) fn refusal(tid: i32) -> String {
    let scope = std::fs::read_to_string("/proc/sys/kernel/yama/ptrace_scope").unwrap_or_default();
    match (tracer_of(tid), scope.trim()) {
        (Some(tracer), _) => {
            format!("it is already traced by {}", process_of(tracer).unwrap_or(tracer))
        }
        (None, scope @ ("1" | "2" | "3")) => {
            format!("it must be your own, and kernel.yama.ptrace_scope must be 0, not {scope}")
        }
        _ => "it must be your own, and not have changed its user or made itself undumpable".into(),
    }
}
