//! The names of the first release, each a thin shell over its successor. [`Arch`] and [`Argument`]
//! are exhaustive, so they cannot take in another architecture.
#![allow(deprecated)]

use std::fmt;
use std::str::FromStr;

pub use crate::arch::Arch;
use crate::arch::{Architecture, UnknownArch};
use crate::check::{Effect, Support};
use crate::read::{ProbeFile, Site};
use crate::register::Register;
use crate::slot::{Slot, slots};
use crate::spec::{Layout, Operand};

impl From<Arch> for Architecture {
    fn from(arch: Arch) -> Self {
        match arch {
            Arch::X86_64 => Self::X86_64,
            Arch::Aarch64 => Self::Aarch64,
        }
    }
}

impl TryFrom<Architecture> for Arch {
    type Error = UnknownArch;

    fn try_from(architecture: Architecture) -> Result<Self, UnknownArch> {
        architecture.definition().released.ok_or_else(|| UnknownArch(architecture.to_string()))
    }
}

impl Arch {
    /// Both of them.
    pub const ALL: [Self; 2] = [Self::X86_64, Self::Aarch64];

    /// The name that target triples use.
    pub fn name(self) -> &'static str {
        Architecture::from(self).name()
    }

    /// The register of this name, without `%`, if a tracer can read it.
    pub fn register(self, name: &str) -> Option<Register> {
        Architecture::from(self).register(name)
    }

    /// The length of the instruction that `code` starts with, if it does nothing.
    pub fn nop_length(self, code: &[u8]) -> Option<usize> {
        Architecture::from(self).nop_length(code)
    }

    /// The architecture that this program runs on, if it is one of the two.
    pub fn host() -> Option<Self> {
        Architecture::host()?.try_into().ok()
    }
}

impl fmt::Display for Arch {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        Architecture::from(*self).fmt(f)
    }
}

impl FromStr for Arch {
    type Err = UnknownArch;

    fn from_str(name: &str) -> Result<Self, UnknownArch> {
        name.parse::<Architecture>()?.try_into()
    }
}

/// One argument of a probe site. It prints in the syntax of its architecture.
#[deprecated(note = "use `Slot`")]
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Argument<'a> {
    /// The part before the `@`, which old notes leave out.
    pub layout: Option<Layout>,
    /// Where the value is.
    pub operand: Operand<'a>,
    /// Whose syntax the operand has.
    pub arch: Option<Arch>,
}

impl<'a> Argument<'a> {
    /// Parses a single argument.
    pub fn parse(text: &'a str, arch: Option<Arch>) -> Self {
        let Slot { layout, operand, .. } = Slot::parse(text, arch.map(Into::into));
        Self { layout, operand, arch }
    }

    /// As [`Slot::understood`].
    pub fn understood(&self, spec: &str) -> Option<Operand<'a>> {
        self.slot().understood(spec)
    }

    fn slot(&self) -> Slot<'a> {
        Slot { layout: self.layout, operand: self.operand, architecture: self.arch.map(Into::into) }
    }
}

impl fmt::Display for Argument<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.slot().fmt(f)
    }
}

/// Parses a note's whole argument string.
#[deprecated(note = "use `slots`")]
pub fn arguments(spec: &str, arch: Option<Arch>) -> impl Iterator<Item = Argument<'_>> {
    let slots = slots(spec, arch.map(Into::into));
    slots.map(move |Slot { layout, operand, .. }| Argument { layout, operand, arch })
}

/// A static executable with these probes on its one `nop`.
#[deprecated(note = "use `Architecture::probed_program`")]
pub fn probed_program(arch: Arch, probes: &[(&str, &str, &str)]) -> Vec<u8> {
    Architecture::from(arch).probed_program(probes)
}

impl<'a> Site<'a> {
    /// The arguments, parsed.
    #[deprecated(note = "use `slots`")]
    pub fn arguments(&self) -> impl Iterator<Item = Argument<'a>> + use<'a> {
        arguments(self.spec, self.arch)
    }
}

impl ProbeFile<'_> {
    /// The file's architecture, if it is one of the two.
    #[deprecated(note = "use `architecture`")]
    pub fn arch(&self) -> Option<Arch> {
        self.architecture()?.try_into().ok()
    }
}

impl Support {
    /// What each tracer will make of `argument`, going by the forms that are like it.
    #[deprecated(note = "use `effects_of`")]
    pub fn effects(&self, argument: &Argument<'_>) -> Vec<(&'static str, Effect)> {
        self.effects_of(&argument.slot())
    }

    /// How many arguments all of the tracers read.
    #[deprecated(note = "use `readable_slots`")]
    pub fn readable_arguments(&self, arch: Arch) -> usize {
        self.readable_slots(arch.into())
    }
}
