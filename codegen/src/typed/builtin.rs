//! The types that a provider can use without defining them.

/// A number whose size and sign are the same on every target.
#[derive(Debug, PartialEq, Eq)]
pub(super) struct Number {
    /// Also its name in a provider.
    pub rust: &'static str,
    pub c: &'static str,
    /// As in `.note.usdt`.
    pub kind: u8,
    /// Its other names. Those of several words have them sorted, without `signed` or `int`.
    aliases: &'static [&'static str],
}

const fn number(
    rust: &'static str,
    c: &'static str,
    kind: u8,
    aliases: &'static [&'static str],
) -> Number {
    Number { rust, c, kind, aliases }
}

const NUMBERS: [Number; 13] = [
    number("u8", "uint8_t", 1, &["char unsigned", "uchar_t"]),
    number("u16", "uint16_t", 2, &["short unsigned", "ushort_t"]),
    number("u32", "uint32_t", 3, &["unsigned", "uint_t", "uid_t", "gid_t"]),
    number("u64", "uint64_t", 4, &["long unsigned", "long long unsigned", "ulong_t", "uintmax_t"]),
    number("usize", "size_t", 5, &["uintptr_t"]),
    number("i8", "int8_t", 6, &["signed char"]),
    number("i16", "int16_t", 7, &["short"]),
    number("i32", "int32_t", 8, &["int", "pid_t"]),
    number("i64", "int64_t", 9, &["long", "long long", "off_t", "intmax_t"]),
    number("isize", "ptrdiff_t", 10, &["ssize_t", "intptr_t"]),
    number("bool", "bool", 11, &["_Bool"]),
    number("f32", "float", 13, &[]),
    number("f64", "double", 14, &[]),
];

/// The number that `words` name, in any order that C allows.
pub(super) fn find(words: &[&str]) -> Option<&'static Number> {
    let mut sorted: Vec<_> =
        words.iter().copied().filter(|word| !matches!(*word, "signed" | "int")).collect();
    sorted.sort_unstable();
    let name = match sorted[..] {
        [] => "int".to_owned(),
        ["char"] if words.contains(&"signed") => "signed char".to_owned(),
        _ => sorted.join(" "),
    };
    NUMBERS.iter().find(|number| {
        [number.rust, number.c].contains(&&*name) || number.aliases.contains(&&*name)
    })
}

/// How C spells a name that only providers know, or that needs a header which not all systems have.
pub(super) fn c_spelling(word: &str) -> Option<&'static str> {
    match word {
        "string" | "cstr" => Some("usdt_cstr_"),
        "ptr" => Some("usdt_ptr_"),
        "userland" | "register" | "restrict" => Some(""),
        "_Bool" => Some("bool"),
        "uintptr_t" | "intptr_t" | "uintmax_t" | "intmax_t" => None,
        _ if crate::provider::declarator::KEYWORDS.contains(&word) => None,
        _ => find(&[word]).map(|number| number.c),
    }
}
