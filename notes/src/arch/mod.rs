//! The architectures whose operands we understand, one file each.

mod aarch64;
mod intel;
mod x86_64;

use std::fmt;
use std::str::FromStr;

use crate::{Operand, Register, Segment};

/// An architecture whose operand syntax is known.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub enum Arch {
    /// x86-64, also known as amd64.
    X86_64,
    /// 64-bit Arm, also known as arm64.
    Aarch64,
}

pub(crate) struct Definition {
    pub name: &'static str,
    pub alias: &'static str,
    pub machine: object::elf::Machine,
    pub parse: for<'a> fn(&'a str) -> Option<Operand<'a>>,
    /// Reads an operand in the architecture's other syntax, given the whole spec as well.
    pub parse_dialect: for<'a> fn(&'a str, &str) -> Option<Operand<'a>>,
    pub print: fn(&Operand<'_>, &mut fmt::Formatter<'_>) -> fmt::Result,
    pub register: fn(&str) -> Option<Register>,
    pub nop_length: fn(&[u8]) -> Option<usize>,
    /// The relocation that fills a GOT entry with a symbol's address.
    pub got_entry: object::elf::RelocationType,
    /// Where a program's thread-locals start, from the thread pointer.
    pub thread_block: fn(&Segment) -> u64,
    /// Those that kernels use, in ascending order.
    pub page_sizes: &'static [u64],
    /// Machine code for a `nop` followed by `exit(0)`.
    pub nop_then_exit: &'static [u8],
}

impl Arch {
    /// Every known architecture.
    pub const ALL: [Self; 2] = [Self::X86_64, Self::Aarch64];

    pub(crate) fn definition(self) -> &'static Definition {
        match self {
            Self::X86_64 => &x86_64::DEFINITION,
            Self::Aarch64 => &aarch64::DEFINITION,
        }
    }

    /// The name that target triples use.
    pub fn name(self) -> &'static str {
        self.definition().name
    }

    /// The register of this name, without `%`, if a tracer can read it.
    pub fn register(self, name: &str) -> Option<Register> {
        (self.definition().register)(name)
    }

    /// The length of the instruction that `code` starts with, if it does nothing.
    pub fn nop_length(self, code: &[u8]) -> Option<usize> {
        (self.definition().nop_length)(code)
    }

    /// From the first bytes of an ELF file alone.
    pub(crate) fn of_header(data: &[u8]) -> Option<Self> {
        let machine = u16::from_le_bytes(*data.get(18..)?.first_chunk()?);
        let is_known = |arch: &Self| arch.definition().machine.0 == machine;
        Self::ALL.into_iter().find(is_known).filter(|_| crate::damage::is_64_bit(data))
    }

    /// The architecture that this program runs on, if it is a known one.
    pub fn host() -> Option<Self> {
        std::env::consts::ARCH.parse().ok()
    }
}

impl fmt::Display for Arch {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.pad(self.name())
    }
}

/// A name that is no [`Arch`].
#[derive(Debug, thiserror::Error)]
#[error("unknown architecture {0:?}; use {known}", known = known_names())]
pub struct UnknownArch(String);

fn known_names() -> String {
    let both_names = |arch: Arch| format!("{arch} ({})", arch.definition().alias);
    Arch::ALL.map(both_names).join(" or ")
}

impl FromStr for Arch {
    type Err = UnknownArch;

    fn from_str(name: &str) -> Result<Self, UnknownArch> {
        Self::ALL
            .into_iter()
            .find(|arch| [arch.name(), arch.definition().alias].contains(&name))
            .ok_or_else(|| UnknownArch(name.to_owned()))
    }
}
