//! The back end that writes SystemTap's notes, for the targets that have probes.
//!
//! `fire` has the code of a site, and `assembly` the text that it shares with `site!` and with the
//! tests of semaphores. Each architecture's file has what differs:
//!
//! | Item | Is |
//! |---|---|
//! | `__usdt_target!` | its table, put before the other arguments of the macro that it names |
//! | `nop` | the site, at label 7872 |
//! | `no_relocation` | an empty relocation, which stops a linker from folding functions that differ only in their probes |
//! | `pointee`, `immediate` | the lines of `usdt_argument` that spell those operands |
//! | `options` | what `asm!` needs to write registers as tracers read them |
//! | `__usdt_test!` | whether a semaphore is raised; its first argument opens an `.irp` that names it |
//! | `__usdt_page_size!` | the alignment of semaphores' section |
//! | `__usdt_check_own_spec!` | assembly that refuses a spec which the compiler has spoilt |
//! | `MISREAD_CONSTANT` | a constant that has to go in a register |

#[cfg(target_arch = "aarch64")]
mod aarch64;
#[rustfmt::skip]
mod assembly;
mod fire;
#[cfg(target_arch = "x86_64")]
mod x86_64;

/// Whether this build has probes, which `usdt-layer` asks.
pub const HAS_PROBES: bool = true;

#[cfg(target_arch = "aarch64")]
pub(crate) use aarch64::MISREAD_CONSTANT;
#[cfg(target_arch = "x86_64")]
pub(crate) use x86_64::MISREAD_CONSTANT;
