//! Defines `__usdt_emit!`, `__usdt_test!` and `__usdt_site!` for the target. The choice is made
//! here and not in the macros' output, where `cfg` would see the caller's features.

#[cfg_attr(
    not(all(
        target_os = "linux",
        any(target_arch = "x86_64", target_arch = "aarch64"),
        target_endian = "little",
        target_pointer_width = "64",
        not(any(miri, feature = "disable")),
    )),
    path = "off.rs"
)]
mod on;
