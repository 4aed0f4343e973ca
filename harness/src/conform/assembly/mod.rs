//! The assembly that puts a value in its place, with one file for each architecture.

mod aarch64;
mod x86_64;

use usdt_notes::Architecture;

use super::placement::{POISON, Placement};

const ALL: [Assembly; 2] = [x86_64::ASSEMBLY, aarch64::ASSEMBLY];

/// What differs between architectures.
pub(super) struct Assembly {
    architecture: Architecture,
    /// The DWARF number and the operand of some registers that can hold the neighbours.
    pub spare: [(u8, &'static str); 4],
    /// The body of a function that loads the registers, runs `site`, and returns. It may keep the
    /// stack pointer at `usdt_saved`, and finds the vector's bytes at `usdt_vector`.
    pub function: fn(&Placement<'_>, site: &str) -> Result<String, String>,
}

/// What a general register holds if the argument does not use it.
fn poison(number: u8) -> u64 {
    u64::from_le_bytes([POISON; 8]) ^ u64::from(number)
}

pub(super) fn assembly(arch: Architecture) -> Option<Assembly> {
    ALL.into_iter().find(|assembly| assembly.architecture == arch)
}
