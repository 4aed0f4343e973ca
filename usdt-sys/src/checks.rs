//! Compile-time checks, shared by every target so that code which builds on one builds on all.

use crate::arg::primitive::{MAX_SLOTS, Shape};

/// Names go into assembly and into tracers' scripts, which take nothing else.
pub const fn check_name(name: &str) {
    let mut rest = name.as_bytes();
    while let [byte, tail @ ..] = rest {
        assert!(
            byte.is_ascii_alphanumeric() || *byte == b'_',
            "a probe's names take only ASCII letters, digits and `_`; write a keyword without `r#`"
        );
        rest = tail;
    }
}

/// Refuses a probe whose arguments do not all fit.
pub const fn check_slots(mut shapes: &[Shape]) {
    let mut slots = 0;
    while let [shape, tail @ ..] = shapes {
        slots += shape.slots();
        shapes = tail;
    }
    assert!(
        slots <= MAX_SLOTS,
        "a probe has at most 12 slots, and strings, byte slices, 128-bit integers and durations \
         take two each: pass a reference to a `#[repr(C)]` struct, or split the probe"
    );
}
