//! Defines `__usdt_target!` and `__usdt_enabled!` for the target. The choice is made
//! here and not in the macros' output, where `cfg` would see the caller's features.
//!
//! There are two back ends: `stapsdt` writes a `nop` and its notes, and `empty.rs` takes its place
//! on a target without probes.

#[cfg_attr(
    not(all(
        target_os = "linux",
        any(target_arch = "x86_64", target_arch = "aarch64"),
        target_endian = "little",
        target_pointer_width = "64",
        not(any(miri, feature = "disable")),
    )),
    path = "empty.rs"
)]
mod stapsdt;

pub use stapsdt::HAS_PROBES;
pub(crate) use stapsdt::MISREAD_CONSTANT;
