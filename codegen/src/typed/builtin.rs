//! The types that a provider can use without defining them.

/// A number whose size and sign are the same on every target.
#[derive(Debug, PartialEq, Eq)]
pub(crate) struct Number {
    /// Its name in Rust, which is also its name in a provider and the name of its kind.
    pub rust: &'static str,
    pub c: &'static str,
    /// Its other names. Those of several words have them sorted, without `signed` or `int`.
    aliases: &'static [&'static str],
}

impl Number {
    /// Its size in bytes on 64-bit targets.
    pub fn wide_size(&self) -> u64 {
        match self.rust {
            "bool" => 1,
            name => name[1..].parse().map_or(8, |bits: u64| bits / 8),
        }
    }

    /// How wide a bit-field of this type can be.
    pub fn integer_bits(&self) -> i64 {
        match self.rust {
            "f32" | "f64" => 0,
            "bool" => 1,
            _ => 8 * self.wide_size() as i64,
        }
    }
}

const fn number(rust: &'static str, c: &'static str, aliases: &'static [&'static str]) -> Number {
    Number { rust, c, aliases }
}

const NUMBERS: [Number; 13] = [
    number("u8", "uint8_t", &["char unsigned", "uchar_t"]),
    number("u16", "uint16_t", &["short unsigned", "ushort_t"]),
    number("u32", "uint32_t", &["unsigned", "uint_t", "uid_t", "gid_t"]),
    number("u64", "uint64_t", &["long unsigned", "long long unsigned", "ulong_t", "uintmax_t"]),
    number("usize", "size_t", &["uintptr_t"]),
    number("i8", "int8_t", &["signed char"]),
    number("i16", "int16_t", &["short"]),
    number("i32", "int32_t", &["int", "pid_t"]),
    number("i64", "int64_t", &["long", "long long", "off_t", "intmax_t"]),
    number("isize", "ptrdiff_t", &["ssize_t", "intptr_t"]),
    number("bool", "bool", &["_Bool"]),
    number("f32", "float", &[]),
    number("f64", "double", &[]),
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
        "uintptr_t" | "intptr_t" | "uintmax_t" | "intmax_t" => None,
        _ if crate::provider::declarator::KEYWORDS.contains(&word) => None,
        _ => find(&[word]).map(|number| number.c),
    }
}

/// Whether a provider can use this one word as a type without defining it.
pub(super) fn is_name(word: &str) -> bool {
    matches!(word, "string" | "cstr" | "ptr" | "str" | "bytes") || find(&[word]).is_some()
}

/// Whether C allows these keywords together, in any order.
pub(super) fn is_c_type(keywords: &[&str]) -> bool {
    let is_sign = |word: &&str| matches!(*word, "signed" | "unsigned");
    let (signs, mut rest): (Vec<&str>, Vec<&str>) = keywords.iter().copied().partition(is_sign);
    rest.sort_unstable();
    match rest.join(" ").as_str() {
        "void" | "_Bool" | "float" | "double" | "double long" => signs.is_empty(),
        "" | "char" | "short" | "int" | "long" | "long long" | "__int128" => signs.len() < 2,
        "int short" | "int long" | "int long long" => signs.len() < 2,
        _ => false,
    }
}
