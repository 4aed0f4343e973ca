use usdt_notes::Architecture;

use super::{Machine, StubLayout};

pub(super) const MACHINE: Machine = Machine {
    architecture: Architecture::X86_64,
    breakpoint: &[0xcc],
    return_instruction: &[0xc3],
    trap_length: 1,
    stub: StubLayout {
        general: |number| match number {
            1 => Some(3),
            3 => Some(1),
            0..16 => Some(number.into()),
            _ => None,
        },
        counter: 16,
        vector_prefixes: &["xmm"],
        thread_pointer: "fs_base",
    },
};

/// The registers as ptrace and signal handlers have them.
#[cfg(target_arch = "x86_64")]
pub(crate) mod native {
    use libc::{ucontext_t, user_regs_struct};

    pub const MACHINE: &super::Machine = &super::MACHINE;
    /// The `si_code` of a breakpoint's SIGTRAP.
    pub const TRAP_CODE: i32 = libc::SI_KERNEL;
    /// Where the vector registers start in the set `NT_PRFPREG`.
    pub const FIRST_VECTOR: usize = 160;
    pub const VECTORS: u8 = 16;
    /// System calls that start a process and take no flags, and whether it shares our memory.
    pub const PLAIN_FORKS: &[(libc::c_long, bool)] =
        &[(libc::SYS_fork, false), (libc::SYS_vfork, true)];

    /// The number and the first argument of the system call that a thread is stopped in.
    pub fn system_call(registers: &user_regs_struct) -> (libc::c_long, u64) {
        (registers.orig_rax.cast_signed(), registers.rdi)
    }

    /// This architecture sees changed code by itself.
    pub fn make_code_visible(_address: u64) {}

    pub fn counter(registers: &mut user_regs_struct) -> &mut u64 {
        &mut registers.rip
    }

    pub fn general(r: &user_regs_struct, number: u8) -> Option<u64> {
        let older = [r.rax, r.rdx, r.rcx, r.rbx, r.rsi, r.rdi, r.rbp, r.rsp];
        let newer = [r.r8, r.r9, r.r10, r.r11, r.r12, r.r13, r.r14, r.r15];
        older.into_iter().chain(newer).nth(number.into())
    }

    pub fn thread_pointer(registers: &user_regs_struct, _tid: i32) -> Option<u64> {
        Some(registers.fs_base)
    }

    pub fn saved_counter(context: &ucontext_t) -> u64 {
        context.uc_mcontext.gregs[libc::REG_RIP as usize].cast_unsigned()
    }

    pub fn set_saved_counter(context: &mut ucontext_t, counter: u64) {
        context.uc_mcontext.gregs[libc::REG_RIP as usize] = counter.cast_signed();
    }

    pub fn saved_general(context: &ucontext_t, number: u8) -> Option<u64> {
        use libc::*;
        let older = [REG_RAX, REG_RDX, REG_RCX, REG_RBX, REG_RSI, REG_RDI, REG_RBP, REG_RSP];
        let position = older.into_iter().chain(REG_R8..=REG_R15).nth(number.into())?;
        Some(context.uc_mcontext.gregs[position as usize].cast_unsigned())
    }

    /// The address of the saved vector registers.
    pub fn saved_vectors(context: &ucontext_t) -> u64 {
        (context.uc_mcontext.fpregs.addr() + FIRST_VECTOR) as u64
    }

    pub fn own_thread_pointer() -> u64 {
        let pointer;
        // SAFETY: the ABI has the first word at `fs` hold its own address.
        unsafe { std::arch::asm!("mov {}, fs:0", out(reg) pointer, options(nostack, readonly)) };
        pointer
    }
}
