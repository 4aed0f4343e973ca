//! Reads the ELF notes that describe USDT probes, and the argument specs inside them.
//!
//! ```
//! use usdt_notes::{Architecture, Operand, slots};
//!
//! let args: Vec<_> = slots("-4@%edi 16@-16(%rbp)", Some(Architecture::X86_64)).collect();
//! assert_eq!(args[0].operand, Operand::Register("edi"));
//! assert_eq!(args[1].layout.unwrap().size, 16);
//! assert_eq!(args[1].to_string(), "16@-16(%rbp)");
//! ```

mod arch;
mod archive;
mod byte_order;
mod bytes;
pub mod check;
mod damage;
mod evaluate;
mod format;
mod pattern;
mod read;
mod register;
mod released;
mod section;
mod segment;
mod signature;
mod slot;
mod spec;
mod write;

pub use arch::{Architecture, UnknownArch};
pub use archive::{Member, archive_members};
pub use byte_order::ByteOrder;
pub use bytes::FileBytes;
pub use damage::Error;
// For the `usdt` command, and no promise to anyone else.
#[doc(hidden)]
pub use evaluate::Reading;
pub use evaluate::{Fetch, Fetched, Stopped};
pub use pattern::Pattern;
pub use read::{ProbeFile, RUNTIME_PROVIDERS, Site};
pub use register::{Bank, Register};
#[allow(deprecated)]
pub use released::{Arch, Argument, arguments, probed_program};
pub use segment::Segment;
pub use signature::{Kind, Parameter, Signature};
pub use slot::{Slot, slots};
pub use spec::{Constant, Index, Layout, Memory, Notation, Number, Operand, Symbol};
