//! The tokens that all assemblers share.

use std::fmt;
use std::ops::Range;

use winnow::ascii::{digit1, hex_digit1};
use winnow::combinator::{alt, opt, peek, preceded};
use winnow::token::{one_of, take_while};
use winnow::{Parser, Result};

use super::operand::{Notation, Number, Symbol};

pub(crate) fn word<'a>(input: &mut &'a str) -> Result<&'a str> {
    take_while(1.., |c: char| c.is_ascii_alphanumeric() || c == '_').parse_next(input)
}

pub(crate) fn symbol_name<'a>(input: &mut &'a str) -> Result<&'a str> {
    take_while(1.., |c: char| c.is_alphanumeric() || "_.$".contains(c))
        .verify(|name: &str| !name.starts_with(|c: char| c.is_ascii_digit() || c == '$'))
        .parse_next(input)
}

/// A leading zero would mean octal to an assembler, and decimal to some tracers.
fn decimal(digits: &str) -> Option<u64> {
    let is_plain = digits.bytes().all(|b| b.is_ascii_digit());
    if !is_plain || (digits != "0" && digits.starts_with('0')) {
        return None;
    }
    digits.parse().ok()
}

pub(crate) fn number(input: &mut &str) -> Result<Number> {
    let sign = if opt('-').parse_next(input)?.is_some() { -1 } else { 1 };
    let hex = preceded("0x", hex_digit1).verify_map(|digits| u64::from_str_radix(digits, 16).ok());
    alt((
        hex.map(|magnitude| (magnitude, Notation::Hex)),
        digit1.verify_map(decimal).map(|magnitude| (magnitude, Notation::Decimal)),
    ))
    .map(|(magnitude, notation)| Number { value: sign * i128::from(magnitude), notation })
    .parse_next(input)
}

/// The `+8` or `-8` after a symbol.
pub(crate) fn symbol_offset(input: &mut &str) -> Result<i128> {
    let sign = alt((one_of('+'), peek(one_of('-'))));
    preceded(sign, number).map(|number| number.value).parse_next(input)
}

/// The number in a name such as `x12`, if it has this prefix and is in `range`.
pub(crate) fn numbered(name: &str, prefix: &str, range: Range<u8>) -> Option<u8> {
    decimal(name.strip_prefix(prefix)?)?.try_into().ok().filter(|number| range.contains(number))
}

/// Writes the symbol's offset on the proper side of what `name` writes.
pub(crate) fn write_symbol(
    symbol: &Symbol<'_>,
    f: &mut fmt::Formatter<'_>,
    name: impl FnOnce(&mut fmt::Formatter<'_>) -> fmt::Result,
) -> fmt::Result {
    match symbol.offset {
        None => name(f),
        Some(offset) if symbol.offset_first => write!(f, "{offset}+").and_then(|()| name(f)),
        Some(offset) => name(f).and_then(|()| write!(f, "{offset:+}")),
    }
}
