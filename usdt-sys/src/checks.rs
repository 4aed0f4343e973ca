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
        "a probe's names take only ASCII letters, digits, `_` and `-`; write a keyword without `r#`, or in `#[name]`"
    );
}

/// Only a name from `#[name]` can fail this, so `probe!` is spared it.
#[inline]
const fn check_start(name: &str) {
    assert!(
        !matches!(name.as_bytes(), [] | [b'-', ..]),
        "a probe's names start with a letter, a digit or `_`"
    );
}

/// Two functions of one name could disagree on its types. A table of hashes keeps this linear.
pub const fn check_provider<const N: usize>(provider: &str, names: [Option<&str>; N]) {
    check_start(provider);
    let (mut table, mut names) = ([[0; 2]; N], names.as_slice());
    let table = table.as_flattened_mut();
    while let [name, others @ ..] = names {
        if let Some(name) = name {
            check_start(name);
            let hash = hash(name.as_bytes());
            let mut at = (hash >> 32) as usize % table.len();
            while table[at] != 0 {
                assert!(table[at] != hash, "two probes of this provider have the same name");
                at = (at + 1) % table.len();
            }
            table[at] = hash;
        }
        names = others;
    }
}

/// This is FNV-1a, with a last round that spreads the last byte.
#[inline]
const fn hash(mut bytes: &[u8]) -> u64 {
    const PRIME: u64 = 0x100_0000_01b3;
    let mut hash: u64 = 0xcbf2_9ce4_8422_2325;
    while let [byte, rest @ ..] = bytes {
        hash = (hash ^ *byte as u64).wrapping_mul(PRIME);
        bytes = rest;
    }
    hash.wrapping_mul(PRIME)
}
