//! The back end that writes SystemTap's notes, for the targets that have probes.
//!
//! `assembly` has all the text that goes into the notes and the other sections. `fire` has the
//! Rust around it, which supplies the operands. Each architecture's file is the table of what
//! differs: `__usdt_arch!`, `__usdt_test!` and `MISREAD_CONSTANT`.

#[cfg(target_arch = "aarch64")]
mod aarch64;
mod assembly;
mod fire;
#[cfg(target_arch = "x86_64")]
mod x86_64;

#[cfg(target_arch = "aarch64")]
pub(crate) use aarch64::MISREAD_CONSTANT;
#[cfg(target_arch = "x86_64")]
pub(crate) use x86_64::MISREAD_CONSTANT;
