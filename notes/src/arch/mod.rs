//! The architectures whose operands we understand, one file each.

mod aarch64;
mod x86_64;

use std::fmt;
use std::str::FromStr;

use crate::Operand;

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
    pub print: fn(&Operand<'_>, &mut fmt::Formatter<'_>) -> fmt::Result,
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
