//! Reads the ELF notes that describe USDT probes, and the argument specs inside them.
//!
//! ```
//! use usdt_notes::{Arch, Operand, arguments};
//!
//! let args: Vec<_> = arguments("-4@%edi 16@-16(%rbp)", Some(Arch::X86_64)).collect();
//! assert_eq!(args[0].operand, Operand::Register("edi"));
//! assert_eq!(args[1].layout.unwrap().size, 16);
//! assert_eq!(args[1].to_string(), "16@-16(%rbp)");
//! ```

mod arch;
mod archive;
mod bytes;
pub mod check;
mod damage;
mod evaluate;
mod pattern;
mod read;
mod section;
mod segment;
mod signature;
mod spec;
mod symbols;
mod write;

pub use arch::{Arch, UnknownArch};
pub use archive::{Member, archive_members};
pub use bytes::FileBytes;
pub use damage::Error;
pub use evaluate::{Bank, Fetch, Fetched, Register, Stopped};
pub use pattern::Pattern;
pub use read::{ProbeFile, RUNTIME_PROVIDERS, Site};
pub use segment::Segment;
pub use signature::{Kind, Parameter, Signature};
pub use spec::{
    Argument, Constant, Index, Layout, Memory, Notation, Number, Operand, Symbol, arguments,
};
pub use write::probed_program;
