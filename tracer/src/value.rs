//! Typed values, from the slots that hold them.

use std::fmt;
use std::time::Duration;

use usdt_notes::{Fetched, Kind, Layout};

/// One argument of an event. It compares with, and converts from, the Rust value that it stands
/// for: `value == 7`, `value == "GET"`.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub enum Value {
    /// An integer of any type, up to `i128::MAX`.
    Int(i128),
    /// A `u128` beyond that.
    Huge(u128),
    /// A `bool`.
    Bool(bool),
    /// A `char`.
    Char(char),
    /// An `f32`.
    F32(f32),
    /// An `f64`.
    F64(f64),
    /// An address that is known to be one.
    Pointer(u64),
    /// A string.
    Text(String),
    /// A byte slice, a string that is not UTF-8, or a value that is passed whole, such as a struct.
    Bytes(Vec<u8>),
    /// A `Duration`.
    Duration(Duration),
    /// A string or slice at address 0, such as `None`.
    Null,
    /// A value that cannot be had in full.
    Unknown {
        /// Why not.
        reason: String,
        /// Its first bytes, as far as they are known.
        bytes: Vec<u8>,
    },
}

/// Reads at most this many bytes from an address. It stops after a NUL if asked to.
pub(crate) type ReadMemory<'a> = &'a mut dyn FnMut(u64, usize, bool) -> Vec<u8>;

impl Value {
    /// `limit` is the most bytes to follow a pointer for.
    pub(crate) fn decode(
        kind: Kind,
        slots: &[(Layout, Fetched)],
        word_size: usize,
        limit: usize,
        read: ReadMemory<'_>,
    ) -> Self {
        let mut bytes = Vec::new();
        for (_, fetched) in slots {
            bytes.extend(&fetched.bytes);
            if let Some(reason) = fetched.lacking.clone() {
                return Self::Unknown { reason, bytes };
            }
        }
        let word =
            |index: usize| slots.get(index).map_or(0, |(_, slot)| unsigned(&slot.bytes) as u64);
        let layout = slots[0].0;
        let typed = match (kind, bytes.len()) {
            (Kind::Bool, 1) if bytes[0] <= 1 => Some(Self::Bool(bytes[0] == 1)),
            (Kind::Char, 4) => char::from_u32(word(0) as u32).map(Self::Char),
            (Kind::Pointer, size) if size == word_size => Some(Self::Pointer(word(0))),
            (Kind::CString, size) if size == word_size => {
                Some(Self::c_string(word(0), limit, read))
            }
            (Kind::Text | Kind::Bytes, _)
                if slots.len() == 2 && layout.size as usize == word_size =>
            {
                let (length_layout, length) = &slots[1];
                let slice = match Self::plain(length.bytes.clone(), *length_layout, false) {
                    Self::Int(length @ ..0) => Self::Unknown {
                        reason: format!("its length is {length}"),
                        bytes: Vec::new(),
                    },
                    _ => Self::slice(word(0), word(1), limit, read),
                };
                Some(if kind == Kind::Text { slice.into_text() } else { slice })
            }
            (Kind::U128, 16) => Some(unsigned(&bytes).into()),
            (Kind::I128, 16) => Some(Self::Int(unsigned(&bytes).cast_signed())),
            (Kind::Duration, 12 | 16) => Duration::from_secs(word(0))
                .checked_add(Duration::from_nanos(word(1)))
                .map(Self::Duration),
            (Kind::Struct | Kind::Unknown, _) => return Self::Bytes(bytes),
            _ => None,
        };
        typed.unwrap_or_else(|| Self::plain(bytes, layout, layout.float || kind == Kind::Float))
    }

    /// The value as the spec alone describes it. A float of an unusual size stays bytes, since each
    /// such size has several formats.
    fn plain(bytes: Vec<u8>, layout: Layout, is_float: bool) -> Self {
        let bits = unsigned(&bytes);
        match (bytes.len(), is_float) {
            (4, true) => Self::F32(f32::from_bits(bits as u32)),
            (8, true) => Self::F64(f64::from_bits(bits as u64)),
            (size @ (1 | 2 | 4 | 8 | 16), false) if layout.signed => {
                let unused = 128 - 8 * size;
                Self::Int((bits << unused).cast_signed() >> unused)
            }
            (1 | 2 | 4 | 8, false) => bits.into(),
            _ => Self::Bytes(bytes),
        }
    }

    fn c_string(address: u64, limit: usize, read: ReadMemory<'_>) -> Self {
        if address == 0 {
            return Self::Null;
        }
        let mut bytes = read(address, limit.saturating_add(1), true);
        if bytes.pop_if(|last| *last == 0).is_some() {
            return Self::Bytes(bytes).into_text();
        }
        Self::cut(bytes, address, limit, "it")
    }

    fn slice(address: u64, length: u64, limit: usize, read: ReadMemory<'_>) -> Self {
        if address == 0 {
            return Self::Null;
        }
        let bytes = read(address, length.min(limit as u64) as usize, false);
        if bytes.len() as u64 == length {
            return Self::Bytes(bytes);
        }
        Self::cut(bytes, address, limit, &format!("it has {length} bytes, and"))
    }

    fn cut(mut bytes: Vec<u8>, address: u64, limit: usize, subject: &str) -> Self {
        let reason = if bytes.len() < limit {
            format!("no memory at {:#x}", address.wrapping_add(bytes.len() as u64))
        } else {
            format!("{subject} goes on beyond the limit of {limit}")
        };
        bytes.truncate(limit);
        Self::Unknown { reason, bytes }
    }

    fn into_text(self) -> Self {
        let Self::Bytes(bytes) = self else { return self };
        String::from_utf8(bytes).map_or_else(|error| Self::Bytes(error.into_bytes()), Self::Text)
    }
}

fn unsigned(bytes: &[u8]) -> u128 {
    bytes.iter().take(16).rev().fold(0, |value, &byte| value << 8 | u128::from(byte))
}

/// A value prints as in Rust's source, so that control characters are escaped.
impl fmt::Display for Value {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Int(value) => write!(f, "{value}"),
            Self::Huge(value) => write!(f, "{value}"),
            Self::Bool(value) => write!(f, "{value}"),
            Self::Char(value) => write!(f, "{value:?}"),
            Self::F32(value) => write!(f, "{value:?}"),
            Self::F64(value) => write!(f, "{value:?}"),
            Self::Pointer(address) => write!(f, "{address:#x}"),
            Self::Text(text) => write!(f, "{text:?}"),
            Self::Bytes(bytes) => write!(f, "b\"{}\"", bytes.escape_ascii()),
            Self::Duration(duration) => write!(f, "{duration:?}"),
            Self::Null => f.write_str("null"),
            Self::Unknown { reason, bytes } => {
                if !bytes.is_empty() {
                    write!(f, "b\"{}\"...", bytes.escape_ascii())?;
                }
                write!(f, "<unknown: {}>", reason.escape_debug())
            }
        }
    }
}

macro_rules! stands_for {
    ($($value:ident: $($type:ty),+ => $conversion:expr;)*) => {$($(
        impl From<$type> for Value {
            fn from($value: $type) -> Self {
                $conversion
            }
        }

        impl PartialEq<$type> for Value {
            fn eq(&self, other: &$type) -> bool {
                self.eq(&Self::from(<$type>::clone(other)))
            }
        }
    )+)*};
}

stands_for! {
    value: i8, i16, i32, i64, u8, u16, u32, u64 => Self::Int(value.into());
    value: isize, usize => Self::Int(value as i128);
    value: i128 => Self::Int(value);
    value: u128 => value.try_into().map_or(Self::Huge(value), Self::Int);
    value: bool => Self::Bool(value);
    value: char => Self::Char(value);
    value: f32 => Self::F32(value);
    value: f64 => Self::F64(value);
    value: &str => Self::Text(value.to_owned());
    value: String => Self::Text(value);
    value: &[u8] => Self::Bytes(value.to_vec());
    value: Vec<u8> => Self::Bytes(value);
    value: Duration => Self::Duration(value);
}
