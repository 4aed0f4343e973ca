//! Compile-time checks, shared by every target so that code which builds on one builds on all.

/// Names go into assembly and into tracers' scripts, which take nothing else.
#[inline]
pub const fn check_name(name: &str) {
    let mut rest = name.as_bytes();
    while let [b'a'..=b'z' | b'_' | b'0'..=b'9' | b'A'..=b'Z' | b'-', tail @ ..] = rest {
        rest = tail;
    }
    assert!(
        rest.is_empty(),
        "a probe's names take only ASCII letters, digits, `_` and `-`; write a keyword without `r#`"
    );
}
