//! Compile-time checks, shared by every target so that code which builds on one builds on all.

/// Names go into assembly and into tracers' scripts, which take nothing else.
#[inline]
pub const fn check_names(mut names: &[&str]) {
    while let [name, others @ ..] = names {
        let mut rest = name.as_bytes();
        assert!(
            !matches!(rest, [] | [b'-', ..]),
            "a probe's names start with a letter, a digit or `_`"
        );
        while let [b'a'..=b'z' | b'_' | b'0'..=b'9' | b'A'..=b'Z' | b'-', tail @ ..] = rest {
            rest = tail;
        }
        assert!(
            matches!(rest, []),
            "a probe's names take only ASCII letters, digits, `_` and `-`; write a keyword without `r#`"
        );
        names = others;
    }
}
