//! What a tracer must know of each architecture, one file each.

mod aarch64;
mod x86_64;

#[cfg(target_arch = "aarch64")]
pub(crate) use aarch64::native;
use usdt_notes::Architecture;
#[cfg(target_arch = "x86_64")]
pub(crate) use x86_64::native;

pub(crate) struct Machine {
    pub architecture: Architecture,
    pub breakpoint: &'static [u8],
    /// A plain return, whose length is also its alignment.
    pub return_instruction: &'static [u8],
    /// How far the program counter is past a breakpoint that has trapped.
    pub trap_length: u64,
    pub stub: StubLayout,
}

/// How QEMU's gdb stub numbers the registers.
pub(crate) struct StubLayout {
    /// The position of each general register among the words of a `g` reply, by DWARF number.
    pub general: fn(u8) -> Option<usize>,
    pub counter: usize,
    /// Names in the stub's description of the target.
    pub vector_prefixes: &'static [&'static str],
    pub thread_pointer: &'static str,
}

const MACHINES: [&Machine; 2] = [&x86_64::MACHINE, &aarch64::MACHINE];

/// `None` if usdt-notes knows an architecture that this crate does not.
pub(crate) fn machine(architecture: Architecture) -> Option<&'static Machine> {
    MACHINES.into_iter().find(|machine| machine.architecture == architecture)
}
