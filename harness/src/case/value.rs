//! The values in an `expect:` line.

use winnow::ascii::{hex_digit1, space0, space1};
use winnow::combinator::{alt, delimited, preceded, repeat, separated};
use winnow::token::{none_of, take, take_while};
use winnow::{Parser, Result};

use super::fields::Fields;
use crate::model::Abi;

/// bpftrace cuts strings at 63 bytes, so at that length a longer one could pass for it.
pub(super) const MAX_STRING: usize = 62;
const MAX_BYTES: usize = 512;

/// What one argument should be.
#[derive(Clone, Debug, PartialEq, Eq)]
pub(crate) enum Value {
    /// `*`: not read at all.
    Any,
    /// `-7` or `0xff`
    Integer(i128),
    /// `"text"`: a pointer to this and a NUL.
    String(Vec<u8>),
    /// `b"text"`: a pointer to these bytes.
    Bytes(Vec<u8>),
    /// `&{i32 1 2, u64 3}`: a pointer to these fields.
    Pointee(Fields),
    /// `{i32 1 2}`: the fields themselves.
    Inline(Fields),
}

impl Value {
    pub fn parse_list(text: &str) -> Result<Vec<Self>, String> {
        let values = Self::parse_list_of_any_length(text)?;
        values.iter().try_for_each(Self::check_length).map(|()| values)
    }

    pub(super) fn parse_list_of_any_length(mut text: &str) -> Result<Vec<Self>, String> {
        let mut values = Vec::new();
        loop {
            text = text.trim_start();
            let start = text;
            match value(&mut text) {
                _ if start.is_empty() => return Ok(values),
                Ok(value) if text.is_empty() || text.starts_with(char::is_whitespace) => {
                    values.push(value);
                }
                _ => {
                    return Err(format!(
                        "bad value at `{start}`; write an integer of up to 64 bits, \"text\", b\"bytes\", \
                         &{{i32 1 2, u64 3}} with values that fit their types, or *"
                    ));
                }
            }
        }
    }

    /// The same value as a program of this ABI holds it.
    pub fn laid_out(&self, abi: Abi) -> Self {
        match self {
            Self::Pointee(fields) => Self::Pointee(fields.laid_out(abi)),
            Self::Inline(fields) => Self::Inline(fields.laid_out(abi)),
            _ => self.clone(),
        }
    }

    /// How many bytes to read from the address in the argument, if a fixed number.
    pub fn pointee_size(&self) -> Option<usize> {
        match self {
            Self::Bytes(bytes) => Some(bytes.len()),
            Self::Pointee(fields) => Some(fields.size()),
            _ => None,
        }
    }

    pub(super) fn check_length(&self) -> Result<(), String> {
        match self {
            Self::String(text) if text.len() > MAX_STRING || text.contains(&0) => Err(format!(
                "a string has at most {MAX_STRING} bytes and no NUL; write b\"...\\0\" for others"
            )),
            _ if self.pointee_size() > Some(MAX_BYTES) => {
                Err(format!("a value has at most {MAX_BYTES} bytes"))
            }
            _ => Ok(()),
        }
    }
}

fn value(input: &mut &str) -> Result<Value> {
    alt((
        '*'.value(Value::Any),
        quoted.map(Value::String),
        preceded('b', quoted).map(Value::Bytes),
        preceded('&', fields).map(Value::Pointee),
        fields.map(Value::Inline),
        integer.map(Value::Integer),
    ))
    .parse_next(input)
}

fn integer(input: &mut &str) -> Result<i128> {
    let parse = |word: &str| {
        let (sign, digits) = word.strip_prefix('-').map_or((1, word), |digits| (-1, digits));
        let (radix, digits) = digits.strip_prefix("0x").map_or((10, digits), |digits| (16, digits));
        let magnitude = u64::from_str_radix(&digits.replace('_', ""), radix).ok()?;
        Some(sign * i128::from(magnitude)).filter(|&value| value >= i64::MIN.into())
    };
    take_while(1.., |c: char| c.is_ascii_alphanumeric() || "-_".contains(c))
        .verify_map(parse)
        .parse_next(input)
}

fn quoted(input: &mut &str) -> Result<Vec<u8>> {
    let hex = preceded('x', take(2_usize)).verify_map(|digits| u8::from_str_radix(digits, 16).ok());
    let named = alt(('n'.value(b'\n'), 'r'.value(b'\r'), 't'.value(b'\t'), '0'.value(0)));
    let escape =
        preceded('\\', alt((hex, named, '\\'.value(b'\\'), '"'.value(b'"'), '\''.value(b'\''))));
    let code_point = delimited("\\u{", hex_digit1, '}')
        .verify_map(|digits| char::from_u32(u32::from_str_radix(digits, 16).ok()?))
        .map(|c| c.to_string().into_bytes());
    let plain = none_of(['\\', '"']).take().map(|text: &str| text.as_bytes().to_vec());
    let pieces = repeat(0.., alt((escape.map(|byte| vec![byte]), code_point, plain)));
    delimited('"', pieces, '"').map(|pieces: Vec<_>| pieces.concat()).parse_next(input)
}

fn fields(input: &mut &str) -> Result<Fields> {
    let signed = alt(('i'.value(true), 'u'.value(false)));
    let size = alt(("8".value(1), "16".value(2), "32".value(4), "64".value(8)));
    let group = ((signed, size), repeat(1.., preceded(space1, integer)));
    delimited(('{', space0), separated(1.., group, (space0, ',', space0)), (space0, '}'))
        .verify_map(Fields::new)
        .parse_next(input)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn each_form_parses() {
        assert_eq!(
            Value::parse_list(
                r#"* -9223372036854775808 0xffff_ffff_ffff_ffff "a \"é\n" b"\0\xff""#
            )
            .unwrap(),
            [
                Value::Any,
                Value::Integer(i64::MIN.into()),
                Value::Integer(u64::MAX.into()),
                Value::String("a \"é\n".into()),
                Value::Bytes(vec![0, 255]),
            ]
        );
    }

    #[test]
    fn fields_are_aligned_and_padding_is_ignored() {
        let values = Value::parse_list("&{i8 -1, u16 2 65535}").unwrap();
        let [Value::Pointee(fields)] = &values[..] else { panic!("{values:?}") };
        assert!(fields.matches(&[0xff, 0x55, 2, 0, 0xff, 0xff]));
        assert!(!fields.matches(&[0xff, 0x55, 2, 0, 0xff]));
        assert_eq!(fields.show(&[0x80, 0, 1, 1]), "{i8 -128, u16 257, u16 ?}");
    }

    #[test]
    fn fields_follow_the_byte_order_and_the_alignment_of_the_program() {
        let [value] = Value::parse_list("&{u16 258, i64 -2}").unwrap().try_into().unwrap();
        let big = Abi { architecture: usdt_notes::Architecture::S390x, ..Abi::default() };
        let Value::Pointee(fields) = value.laid_out(big) else { panic!("{value:?}") };
        assert!(fields.matches(b"\x01\x02......\xff\xff\xff\xff\xff\xff\xff\xfe"));
        let packed = Abi { widest_alignment: 4, ..Abi::default() };
        let Value::Pointee(fields) = value.laid_out(packed) else { panic!("{value:?}") };
        assert!(fields.matches(b"\x02\x01..\xfe\xff\xff\xff\xff\xff\xff\xff"));
        assert_eq!(fields.padded_size(), 12);
    }

    #[test]
    fn what_cannot_be_checked_is_refused() {
        let long = format!("\"{}\"", "x".repeat(63));
        for text in [
            "GET",
            "1.5",
            "18446744073709551616",
            "-9223372036854775809",
            "\"open",
            "1,2",
            "&{u8 256}",
            "&{}",
            &long,
        ] {
            assert!(Value::parse_list(text).is_err(), "{text}");
        }
    }
}
