//! The typed values of events: how they print, and what they compare with.

use std::borrow::Cow;
use std::fmt;
use std::net::{IpAddr, Ipv4Addr, Ipv6Addr, SocketAddr, SocketAddrV4, SocketAddrV6};
use std::time::{Duration, SystemTime, UNIX_EPOCH};

/// One argument of an event. It compares with, and converts from, the Rust value that it stands
/// for: `value == 7`, `value == "GET"`, `value == Some(3)`. A variant, a network address and JSON
/// also compare with their text.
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
    /// `None`, or a string or slice at address 0.
    Null,
    /// A value that cannot be had in full.
    Unknown {
        /// Why not.
        reason: String,
        /// Its first bytes, as far as they are known.
        bytes: Vec<u8>,
    },
    /// The name of an enum's variant.
    Variant(String),
    /// An IP address.
    Ip(IpAddr),
    /// An IP address and a port.
    Socket(SocketAddr),
    /// A `SystemTime`.
    Time(SystemTime),
    /// The text of a value that was passed as JSON.
    Json(String),
}

impl Value {
    /// The text of a value that is passed as text, without quotes.
    pub(crate) fn text(&self) -> Option<Cow<'_, str>> {
        match self {
            Self::Text(text) | Self::Variant(text) | Self::Json(text) => Some(text.into()),
            Self::Ip(_) | Self::Socket(_) => Some(self.to_string().into()),
            _ => None,
        }
    }

    /// Whether it equals `expected`, which may be its text.
    pub(crate) fn matches(&self, expected: &Self) -> bool {
        match expected {
            Self::Text(text) => self.text().as_deref() == Some(text),
            _ => self == expected,
        }
    }
}

/// Writes a time in UTC, as RFC 3339 has it.
fn write_time(time: SystemTime, f: &mut fmt::Formatter<'_>) -> fmt::Result {
    let (span, sign) = match time.duration_since(UNIX_EPOCH) {
        Ok(after) => (after, 1),
        Err(before) => (before.duration(), -1),
    };
    let delta = chrono::TimeDelta::from_std(span).ok();
    match delta.and_then(|delta| chrono::DateTime::UNIX_EPOCH.checked_add_signed(delta * sign)) {
        Some(date) => write!(f, "{date:?}"),
        None => write!(f, "1970{}{span:?}", if sign < 0 { "-" } else { "+" }),
    }
}

/// Writes text from the traced program without quotes. What a terminal might obey is escaped as
/// JSON does it, so that JSON stays JSON.
fn write_bare(text: &str, f: &mut fmt::Formatter<'_>) -> fmt::Result {
    text.chars().try_for_each(|c| match c.escape_debug().len() {
        _ if c.is_ascii_graphic() => write!(f, "{c}"),
        1 => write!(f, "{c}"),
        _ => c.encode_utf16(&mut [0; 2]).iter().try_for_each(|unit| write!(f, "\\u{unit:04x}")),
    })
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
            Self::Variant(text) | Self::Json(text) => write_bare(text, f),
            Self::Ip(address) => write!(f, "{address}"),
            Self::Socket(address) => write!(f, "{address}"),
            Self::Time(time) => write_time(*time, f),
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
                self.matches(&Self::from(<$type>::clone(other)))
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
    value: IpAddr => Self::Ip(value);
    value: Ipv4Addr, Ipv6Addr => Self::Ip(value.into());
    value: SocketAddr => Self::Socket(value);
    value: SocketAddrV4, SocketAddrV6 => Self::Socket(value.into());
    value: SystemTime => Self::Time(value);
}

impl<const N: usize> From<[u8; N]> for Value {
    fn from(bytes: [u8; N]) -> Self {
        Self::Bytes(bytes.into())
    }
}

impl<const N: usize> PartialEq<[u8; N]> for Value {
    fn eq(&self, bytes: &[u8; N]) -> bool {
        *self == &bytes[..]
    }
}

impl<T: Into<Value>> From<Option<T>> for Value {
    fn from(value: Option<T>) -> Self {
        value.map_or(Self::Null, T::into)
    }
}

impl<T: Into<Value> + Clone> PartialEq<Option<T>> for Value {
    fn eq(&self, other: &Option<T>) -> bool {
        self.matches(&other.clone().into())
    }
}
