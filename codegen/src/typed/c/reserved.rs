//! The names that C, C++ and the headers that we include keep for themselves.

use crate::provider::declarator::{KEYWORDS, QUALIFIERS, TAGS};

const C_KEYWORDS: &str = "auto break case continue default do else extern for goto if inline return \
    sizeof static switch typedef while _Alignas _Alignof _Atomic _Complex _Generic _Imaginary _Noreturn \
    _Pragma _Static_assert _Thread_local __asm__ __attribute__ __extension__ __inline__ __typeof__";
const CXX_KEYWORDS: &str = "and and_eq bitand bitor catch char16_t char32_t char8_t class co_await \
    co_return co_yield compl concept const_cast consteval constinit decltype delete dynamic_cast explicit \
    export friend mutable namespace new noexcept not not_eq operator or or_eq private protected public \
    reinterpret_cast requires static_cast template this throw try typeid typename using virtual wchar_t \
    xor xor_eq";
const C23_KEYWORDS: &str =
    "alignas alignof constexpr nullptr static_assert thread_local typeof_unqual";
/// These are keywords or macros unless the compiler is asked for a strict standard.
const GNU_WORDS: &str = "asm linux unix";
const MACROS: &str = "NULL bool true false __cplusplus __linux__ __FILE__ __LINE__";
const MACROS_OF_USDT_H: &str = "USDT USDT_ARG_CONSTRAINT USDT_CONSTANTS_IN_REGISTERS USDT_DECLARE_SEMA \
    USDT_DEFINE_SEMA USDT_DISABLE USDT_IS_ACTIVE USDT_NOP USDT_SEMA USDT_SEMA_IS_ACTIVE \
    USDT_WITH_EXPLICIT_SEMA USDT_WITH_SEMA";

fn is_in(list: &str, word: &str) -> bool {
    list.split(' ').any(|listed| listed == word)
}

pub(super) fn is_keyword(word: &str) -> bool {
    is_in(C_KEYWORDS, word)
        || [&KEYWORDS[..], &QUALIFIERS, &TAGS].iter().any(|set| set.contains(&word))
}

/// Why nothing in the header can have this name, if that is so.
pub(super) fn objection(name: &str) -> Option<String> {
    let is_private =
        name.ends_with('_') && (name.starts_with("USDT_") || name.starts_with("usdt_"));
    let reason = if is_keyword(name) {
        "a keyword"
    } else if is_in(MACROS, name) || is_macro_of_stdint_h(name) {
        "a standard macro"
    } else if is_private || is_in(MACROS_OF_USDT_H, name) {
        "one of usdt.h's names"
    } else {
        return None;
    };
    Some(format!("in C, `{name}` is {reason}; choose another name"))
}

fn is_macro_of_stdint_h(name: &str) -> bool {
    name.rsplit_once('_').is_some_and(|(stem, limit)| {
        let is_limited = || {
            is_in("SIZE PTRDIFF SIG_ATOMIC WCHAR WINT", stem)
                || stem.contains("INT") && standard_numbers(&(stem.to_lowercase() + "_t")).is_some()
        };
        is_in("MIN MAX WIDTH C", limit) && is_limited()
    })
}

/// For a type that our includes define, the numbers that a provider may say it is.
pub(super) fn standard_numbers(name: &str) -> Option<&'static [&'static str]> {
    let is_unsigned = name.starts_with("uint") || name == "size_t";
    let width = match name {
        "bool" => return Some(&["bool"]),
        "wchar_t" => return Some(&["i32", "u32"]),
        "max_align_t" | "nullptr_t" => return Some(&[]),
        "size_t" | "ptrdiff_t" => "64",
        _ => name.strip_prefix('u').unwrap_or(name).strip_prefix("int")?.strip_suffix("_t")?,
    };
    let choices: [&[&str]; 2] = match width {
        "8" | "_least8" | "_fast8" => [&["i8"], &["u8"]],
        "16" | "_least16" => [&["i16"], &["u16"]],
        "32" | "_least32" => [&["i32"], &["u32"]],
        "64" | "_least64" | "_fast16" | "_fast32" | "_fast64" | "ptr" | "max" => {
            [&["i64", "isize"], &["u64", "usize"]]
        }
        _ => return None,
    };
    Some(choices[usize::from(is_unsigned)])
}

pub(super) const IN_CXX: &str = "defined(__cplusplus)";

/// For a name that only some dialects keep, the preprocessor's test for those.
pub(super) fn dialects_that_keep(name: &str) -> Option<&'static str> {
    match name {
        _ if is_in(CXX_KEYWORDS, name) => Some(IN_CXX),
        _ if is_in(C23_KEYWORDS, name) => {
            Some("defined(__cplusplus) || __STDC_VERSION__ > 201710L")
        }
        _ if is_in(GNU_WORDS, name) => Some("defined(__cplusplus) || !defined(__STRICT_ANSI__)"),
        "i386" => Some("defined(__i386__) && !defined(__STRICT_ANSI__)"),
        "typeof" => {
            Some("defined(__cplusplus) || !defined(__STRICT_ANSI__) || __STDC_VERSION__ > 201710L")
        }
        _ => None,
    }
}
