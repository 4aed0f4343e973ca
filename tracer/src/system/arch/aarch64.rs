use usdt_notes::Architecture;

use super::{Machine, StubLayout};

pub(super) const MACHINE: Machine = Machine {
    architecture: Architecture::Aarch64,
    breakpoint: &[0x00, 0x00, 0x20, 0xd4],
    return_instruction: &[0xc0, 0x03, 0x5f, 0xd6],
    trap_length: 0,
    stub: StubLayout {
        general: |number| (number < 32).then_some(number.into()),
        counter: 32,
        vector_prefixes: &["v", "z"],
        thread_pointer: "TPIDR_EL0",
    },
};

/// The registers as ptrace and signal handlers have them.
#[cfg(target_arch = "aarch64")]
pub(crate) mod native {
    use libc::{ucontext_t, user_regs_struct};

    pub const MACHINE: &super::Machine = &super::MACHINE;
    /// The `si_code` of a breakpoint's SIGTRAP.
    pub const TRAP_CODE: i32 = libc::TRAP_BRKPT;
    /// Where the vector registers start in the set `NT_PRFPREG`.
    pub const FIRST_VECTOR: usize = 0;
    pub const VECTORS: u8 = 32;
    /// System calls that start a process and take no flags, and whether it shares our memory.
    pub const PLAIN_FORKS: &[(libc::c_long, bool)] = &[];

    /// The number and the first argument of the system call that a thread is stopped in.
    pub fn system_call(registers: &user_regs_struct) -> (libc::c_long, u64) {
        (registers.regs[8].cast_signed(), registers.regs[0])
    }

    /// Has every processor fetch the instruction that we have stored at `address` in our own code.
    pub fn make_code_visible(address: u64) {
        // SAFETY: these only move a line between caches, which Linux lets every program do.
        unsafe {
            std::arch::asm!("dc cvau, {0}", "dsb ish", "ic ivau, {0}", "dsb ish", "isb", in(reg) address, options(nostack));
        }
    }

    pub fn counter(registers: &mut user_regs_struct) -> &mut u64 {
        &mut registers.pc
    }

    pub fn general(registers: &user_regs_struct, number: u8) -> Option<u64> {
        registers.regs.into_iter().chain([registers.sp]).nth(number.into())
    }

    pub fn thread_pointer(_registers: &user_regs_struct, tid: i32) -> Option<u64> {
        const NT_ARM_TLS: i32 = 0x401;
        crate::system::syscalls::register_bytes(tid, NT_ARM_TLS).ok().map(u64::from_ne_bytes)
    }

    pub fn saved_counter(context: &ucontext_t) -> u64 {
        context.uc_mcontext.pc
    }

    pub fn set_saved_counter(context: &mut ucontext_t, counter: u64) {
        context.uc_mcontext.pc = counter;
    }

    pub fn saved_general(context: &ucontext_t, number: u8) -> Option<u64> {
        context.uc_mcontext.regs.into_iter().chain([context.uc_mcontext.sp]).nth(number.into())
    }

    /// The address of the saved vector registers. Their record is the first after the general
    /// registers, 16-aligned, and has 16 bytes before them.
    pub fn saved_vectors(context: &ucontext_t) -> u64 {
        let end = (&raw const context.uc_mcontext.pstate).addr() + size_of::<u64>();
        end.next_multiple_of(16) as u64 + 16
    }

    pub fn own_thread_pointer() -> u64 {
        let pointer;
        // SAFETY: this only reads a register that every thread may read.
        unsafe { std::arch::asm!("mrs {}, tpidr_el0", out(reg) pointer, options(nostack, nomem)) };
        pointer
    }
}
