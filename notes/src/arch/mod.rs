//! The architectures whose operands we understand, one table each.

mod aarch64;
mod armv7;
mod displaced;
mod flow;
mod i686;
mod ppc64le;
mod riscv64;
mod s390x;
mod thread_block;
mod x86_64;

use std::fmt;
use std::str::FromStr;

use crate::byte_order::ByteOrder;
use crate::format::{byte_order_of, word_size_of};
use crate::register::Register;
use crate::segment::Segment;
use crate::spec::{Notation, Operand};

/// An architecture whose operand syntax is known.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
#[non_exhaustive]
pub enum Architecture {
    /// x86-64, also known as amd64.
    X86_64,
    /// 64-bit Arm, also known as arm64.
    Aarch64,
    /// 64-bit RISC-V.
    Riscv64,
    /// IBM Z, which is big-endian.
    S390x,
    /// Little-endian 64-bit POWER, also known as ppc64el.
    Ppc64le,
    /// 32-bit Arm, with A32 or Thumb code, also known as armhf.
    Armv7,
    /// 32-bit x86, also known as i386.
    I686,
}

/// The two architectures of the first release.
// Its methods are in `released.rs`. It is defined here because `Site` and `Row` have fields of it.
#[deprecated(note = "use `Architecture`, which can grow")]
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub enum Arch {
    /// x86-64, also known as amd64.
    X86_64,
    /// 64-bit Arm, also known as arm64.
    Aarch64,
}

/// A field that names [`Arch`] itself gives a warning in derived code, where no `allow` reaches.
#[allow(deprecated)]
pub(crate) type ReleasedArch = Arch;

/// All that this crate knows of one architecture.
pub(crate) struct Definition {
    pub name: &'static str,
    /// What Debian, Rust and others call it.
    pub aliases: &'static [&'static str],
    /// Rust's `target_arch`, which tells neither the byte order nor the size of a word.
    pub rust_name: &'static str,
    /// What the deprecated interface calls it, if the first release knew it.
    pub released: Option<ReleasedArch>,
    pub machine: object::elf::Machine,
    /// The flags in the header of a program.
    pub elf_flags: u32,
    pub byte_order: ByteOrder,
    pub word_size: usize,
    /// The size to which our probes widen a smaller value, since a tracer misreads it otherwise.
    pub narrowest_slot: u32,
    pub parse: for<'a> fn(&'a str) -> Option<Operand<'a>>,
    /// Reads an operand in the architecture's other syntax, given the whole spec as well.
    pub parse_dialect: for<'a> fn(&'a str, &str) -> Option<Operand<'a>>,
    pub print: fn(&Operand<'_>, &mut fmt::Formatter<'_>) -> fmt::Result,
    pub register: fn(&str) -> Option<Register>,
    /// How many bytes of a vector register every processor has, and a stopped thread gives.
    pub vector_size: usize,
    /// The register that an operand names to say that a symbol is addressed from the code.
    pub program_counter: Option<&'static str>,
    /// The segment that an operand names to say that it is addressed from the thread pointer.
    pub thread_segment: Option<&'static str>,
    /// What each way to name a symbol stands for, by its name in lower case.
    pub relocations: &'static [(&'static str, Relocation)],
    pub quirks: Quirks,
    pub bpftrace: BpftraceNames,
    pub nop_length: fn(&[u8]) -> Option<usize>,
    /// Finds the addresses that code reads as it would a semaphore.
    pub halfword_reads: fn(&Code<'_>, &mut dyn FnMut(HalfwordRead)),
    /// The relocation that fills a GOT entry with a symbol's address.
    pub got_entry: object::elf::RelocationType,
    /// Where a program's thread-locals start, from the thread pointer.
    pub thread_block: fn(&Segment) -> u64,
    /// The page sizes that kernels use, in ascending order.
    pub page_sizes: &'static [u64],
    /// Machine code for a `nop` followed by `exit(0)`.
    pub nop_then_exit: &'static [u8],
}

/// What a symbol in an operand stands for, if not for its address.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Relocation {
    /// The entry of the GOT that holds its address.
    GotEntry,
    /// Its distance from the GOT.
    FromGot,
    /// Its place within a page of 4 KiB.
    WithinPage,
    /// The rest of an address that the base register starts. The linker may have dropped the code
    /// that fills that register, so only the symbol counts.
    LowPart,
    /// The same for a thread-local.
    ThreadLowPart,
    /// A thread-local's distance from the thread pointer.
    FromThreadPointer,
    /// The low 12 bits of that distance.
    ThreadWithinPage,
    /// A thread-local's place among those of its file.
    FromThreadBlock,
}

/// An executable section.
pub(crate) struct Code<'a> {
    pub bytes: &'a [u8],
    /// Its link-time address.
    pub start: u64,
    /// The address from which offsets into the file's GOT count, if it has one.
    pub got: Option<u64>,
}

impl Code<'_> {
    /// The address of `rest`, which ends where the section does.
    fn address_of(&self, rest: &[u8]) -> u64 {
        self.start.wrapping_add((self.bytes.len() - rest.len()) as u64)
    }
}

/// Where an instruction reads 16 bits from.
#[derive(Clone, Copy)]
pub(crate) enum HalfwordRead {
    At(u64),
    /// The address that is stored at this one, as in the GOT.
    Through(u64),
}

/// What bpftrace calls the parts of a stopped thread.
pub(crate) struct BpftraceNames {
    /// For `reg()`, by DWARF number.
    pub general: fn(u8) -> Option<String>,
    pub program_counter: &'static str,
    /// An expression, which may need a kernel with BTF.
    pub thread_pointer: Option<&'static str>,
}

/// The spellings that tracers treat differently on one architecture than on the others.
pub(crate) struct Quirks {
    /// Whether a register's name is another than the one that tracers expect.
    pub is_alias: fn(&str) -> bool,
    /// The registers that compilers seldom choose, and that a tracer does not know.
    pub rare_registers: &'static [&'static str],
    /// How many general registers tracers have been run on. Later processors may have more.
    pub measured_registers: u8,
    /// The one register from which every tracer reads memory, if it is not true of all.
    pub only_sure_base: Option<&'static str>,
    /// The letter that names the low half of a register, where a tracer may not know it.
    pub half_register_prefix: Option<char>,
    /// Whether tracers read a plain symbol, but not one with a relocation or a dot in its name.
    pub minds_odd_symbols: bool,
    /// Whether a tracer misreads an address that is a register with no offset written.
    pub minds_missing_offset: bool,
    /// The registers that compilers name by letters, and that a tracer knows only by number.
    pub lettered_registers: &'static [&'static str],
    /// How compilers write a number.
    pub usual_notation: Notation,
    /// Tells whether the `nop` that starts this code, at this address, is one that the kernel cannot probe.
    pub unfit_site: fn(&[u8], u64) -> Option<UnfitSite>,
}

/// A site in an instruction set that the kernel cannot probe.
pub(crate) struct UnfitSite {
    /// The name of its row in the table of tracers.
    pub row: &'static str,
    pub problem: &'static str,
    pub remedy: &'static str,
}

impl Quirks {
    /// Those of an architecture on which no spelling is special.
    const fn with_registers(measured_registers: u8) -> Self {
        Self {
            is_alias: |_| false,
            rare_registers: &[],
            measured_registers,
            only_sure_base: None,
            half_register_prefix: None,
            minds_odd_symbols: false,
            minds_missing_offset: false,
            lettered_registers: &[],
            usual_notation: Notation::Decimal,
            unfit_site: |_, _| None,
        }
    }
}

impl Architecture {
    /// Every known architecture.
    pub const ALL: &'static [Self] = &[
        Self::X86_64,
        Self::Aarch64,
        Self::Riscv64,
        Self::S390x,
        Self::Ppc64le,
        Self::Armv7,
        Self::I686,
    ];

    pub(crate) fn definition(self) -> &'static Definition {
        match self {
            Self::X86_64 => &x86_64::DEFINITION,
            Self::Aarch64 => &aarch64::DEFINITION,
            Self::Riscv64 => &riscv64::DEFINITION,
            Self::S390x => &s390x::DEFINITION,
            Self::Ppc64le => &ppc64le::DEFINITION,
            Self::Armv7 => &armv7::DEFINITION,
            Self::I686 => &i686::DEFINITION,
        }
    }

    /// Its usual name, such as `x86_64` or `ppc64le`.
    pub fn name(self) -> &'static str {
        self.definition().name
    }

    /// The names of them all, for a message.
    #[doc(hidden)]
    pub fn all_names() -> String {
        Vec::from_iter(Self::ALL.iter().map(|known| known.name())).join(", ")
    }

    /// The order of the bytes of its integers.
    pub fn byte_order(self) -> ByteOrder {
        self.definition().byte_order
    }

    /// The size in bytes of an address, and of a general register.
    pub fn word_size(self) -> usize {
        self.definition().word_size
    }

    /// The size of the slot in which our probes put a value of `size` bytes.
    #[doc(hidden)]
    pub fn slot_size(self, size: u32) -> u32 {
        size.max(self.definition().narrowest_slot)
    }

    /// The register of this name, without `%`, if a tracer can read it.
    pub fn register(self, name: &str) -> Option<Register> {
        (self.definition().register)(name)
    }

    /// The length of the instruction that `code` starts with, if it does nothing.
    pub fn nop_length(self, code: &[u8]) -> Option<usize> {
        (self.definition().nop_length)(code)
    }

    /// The architecture that an ELF file's first bytes name, so that the rest may be damaged.
    pub(crate) fn of_header(file: &[u8]) -> Option<Self> {
        let (byte_order, word_size) = (byte_order_of(file), word_size_of(file));
        let machine = byte_order.decode(file.get(18..20)?);
        Self::ALL.iter().copied().find(|known| {
            u64::from(known.definition().machine.0) == machine
                && (known.byte_order(), known.word_size()) == (byte_order, word_size)
        })
    }

    /// The architecture that this program runs on, if it is a known one.
    pub fn host() -> Option<Self> {
        let byte_order =
            if cfg!(target_endian = "big") { ByteOrder::Big } else { ByteOrder::Little };
        Self::ALL.iter().copied().find(|known| {
            known.definition().rust_name == std::env::consts::ARCH
                && (known.byte_order(), known.word_size()) == (byte_order, size_of::<usize>())
        })
    }
}

impl fmt::Display for Architecture {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.pad(self.name())
    }
}

/// A name that is no [`Architecture`].
#[derive(Debug, thiserror::Error)]
#[error("unknown architecture {0:?}; use {known}", known = known_names())]
pub struct UnknownArch(pub(crate) String);

fn known_names() -> String {
    let with_alias = |arch: &Architecture| match arch.definition().aliases.first() {
        Some(alias) => format!("{arch} ({alias})"),
        None => arch.to_string(),
    };
    let mut names = Vec::from_iter(Architecture::ALL.iter().map(with_alias));
    let last = names.pop().unwrap_or_default();
    format!("{} or {last}", names.join(", "))
}

impl FromStr for Architecture {
    type Err = UnknownArch;

    fn from_str(name: &str) -> Result<Self, UnknownArch> {
        Self::ALL
            .iter()
            .copied()
            .find(|arch| arch.name() == name || arch.definition().aliases.contains(&name))
            .ok_or_else(|| UnknownArch(name.to_owned()))
    }
}
