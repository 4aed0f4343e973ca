//! Turns the text of a value into what each slot of an argument of some type should hold. It takes
//! what `usdt trace` prints, and Rust's `Some(...)` and `None`.

use std::net::{IpAddr, Ipv4Addr, SocketAddr};

use usdt_notes::{Kind, Layout, Parameter};

use super::fields::Fields;
use super::value::{MAX_STRING, Value};
use crate::model::{Abi, Argument};

const NANOSECONDS: u128 = 1_000_000_000;
/// Each unit of a duration, with the digits after the point that make a nanosecond of it.
const UNITS: [(&str, usize); 5] = [("ns", 0), ("us", 3), ("µs", 3), ("ms", 6), ("s", 9)];

/// One value for each of the argument's slots.
pub(crate) fn slot_values(text: &str, argument: &Argument, abi: Abi) -> Result<Vec<Value>, String> {
    let mut values = match (text, argument.kind) {
        ("*", _) => Vec::new(),
        // A variant may be called `None`, and `null` is JSON.
        ("None", Kind::Variant) | ("null", Kind::Json) => present(text, argument, abi)?,
        ("null" | "None", _) => absent(argument)?,
        _ => {
            let inner = text.strip_prefix("Some(").and_then(|rest| rest.strip_suffix(')'));
            present(inner.unwrap_or(text), argument, abi)?
        }
    };
    values.iter().try_for_each(Value::check_length)?;
    values.resize(argument.layouts.len(), Value::Any);
    Ok(values)
}

fn absent(argument: &Argument) -> Result<Vec<Value>, String> {
    match argument.none {
        Some(mark) => Ok(vec![Value::Any, word(mark, argument.layouts[1])]),
        None if argument.is_behind_an_address() || argument.kind == Kind::Pointer => {
            Ok(vec![Value::Integer(0)])
        }
        None => Err("it cannot be null".to_owned()),
    }
}

fn present(text: &str, argument: &Argument, abi: Abi) -> Result<Vec<Value>, String> {
    let words = |bits: &[u64]| {
        Vec::from_iter(bits.iter().zip(&argument.layouts).map(|(&bits, &slot)| word(bits, slot)))
    };
    let halves = |bits: u128| words(&[bits as u64, (bits >> 64) as u64]);
    let (values, form) = match argument.kind {
        Kind::Bool => {
            (text.parse::<bool>().ok().map(|flag| words(&[flag.into()])), "true or false")
        }
        Kind::Char => (character(text).map(|c| words(&[c.into()])), "a character, as in 'a'"),
        Kind::Float => {
            let bits = match argument.size {
                4 => text.parse::<f32>().ok().map(|number| number.to_bits().into()),
                8 => text.parse::<f64>().ok().map(f64::to_bits),
                _ => return Err("a float of this size can be expected only by slot".to_owned()),
            };
            (bits.map(|bits| words(&[bits])), "a number, as in 1.5")
        }
        Kind::U128 => (magnitude(text).map(halves), "an integer from 0"),
        Kind::I128 => (signed(text).map(|number| halves(number.cast_unsigned())), "an integer"),
        Kind::Duration => (duration(text).map(|parts| words(&parts)), "a duration, as in 1.5ms"),
        Kind::Time => {
            let time = chrono::DateTime::parse_from_rfc3339(text.trim_matches('"')).ok();
            let parts = time.map(|t| [t.timestamp() as u64, t.timestamp_subsec_nanos().into()]);
            (parts.map(|parts| words(&parts)), "a time, as in 2026-01-31T12:00:00Z")
        }
        Kind::Ipv4 => {
            let octets = text.trim_matches('"').parse().ok().map(|ip: Ipv4Addr| ip.octets());
            (octets.map(|octets| words(&[abi.byte_order().decode(&octets)])), "an IPv4 address")
        }
        Kind::Ip => (address::<IpAddr>(text), "an IP address"),
        Kind::Socket => (address::<SocketAddr>(text), "an IP address and a port"),
        Kind::CString => (quoted(text).map(c_string), "text in quotes"),
        Kind::Variant => (quoted_or_bare(text).map(c_string), "the name of a variant"),
        Kind::Text | Kind::Bytes => (quoted(text).map(slice), "\"text\" or b\"bytes\""),
        // Quotes are a part of JSON, so here they are never taken off.
        Kind::Json if text.starts_with('b') => (quoted(text).map(slice), "JSON"),
        Kind::Json => (Some(slice(text.into())), "JSON"),
        Kind::Struct => (by_value(text, argument, abi), "{i32 1 2} or b\"bytes\", of its size"),
        // A provider's struct of up to 8 bytes has the kind of its enums.
        Kind::Number if text.starts_with('{') => {
            (by_value(text, argument, abi), "{i32 1 2}, of its size")
        }
        // Without a type, a slot may as well hold an address.
        Kind::Number if argument.type_name != Parameter::PLAIN.type_name => {
            let integer =
                plain(text).filter(|value| matches!(value, Value::Integer(_) | Value::Any));
            (integer.map(|value| vec![value]), "an integer")
        }
        _ if argument.layouts.len() == 1 || argument.none.is_some() => (
            plain(text).map(|value| vec![value.laid_out(abi)]),
            "an integer, or what it is the address of",
        ),
        _ => return Err("its type is from a later release; expect it by slot".to_owned()),
    };
    let mut values = values.ok_or_else(|| format!("write {form}, and not `{text}`"))?;
    if argument.none == Some(0) {
        values.push(Value::Integer(1));
    }
    Ok(values)
}

/// The number that a slot shows for these bits.
fn word(bits: u64, layout: Layout) -> Value {
    let unused = 64 - 8 * layout.size.clamp(1, 8);
    let extended = (bits << unused).cast_signed() >> unused;
    Value::Integer(if layout.signed { extended.into() } else { bits.into() })
}

/// The value as it would be written by slot.
fn plain(text: &str) -> Option<Value> {
    let [value] = Value::parse_list_of_any_length(text).ok()?.try_into().ok()?;
    Some(value)
}

fn quoted(text: &str) -> Option<Vec<u8>> {
    match plain(text)? {
        Value::String(bytes) | Value::Bytes(bytes) => Some(bytes),
        _ => None,
    }
}

fn quoted_or_bare(text: &str) -> Option<Vec<u8>> {
    if text.contains('"') { quoted(text) } else { Some(text.into()) }
}

fn c_string(mut bytes: Vec<u8>) -> Vec<Value> {
    if bytes.len() <= MAX_STRING {
        return vec![Value::String(bytes)];
    }
    bytes.push(0);
    vec![Value::Bytes(bytes)]
}

fn slice(bytes: Vec<u8>) -> Vec<Value> {
    let length = Value::Integer(bytes.len() as i128);
    vec![Value::Bytes(bytes), length]
}

fn address<T: std::str::FromStr + ToString>(text: &str) -> Option<Vec<Value>> {
    Some(c_string(text.trim_matches('"').parse::<T>().ok()?.to_string().into()))
}

fn by_value(text: &str, argument: &Argument, abi: Abi) -> Option<Vec<Value>> {
    // Only a provider's struct takes two slots, and it lies in them as on 64-bit targets.
    let abi = if argument.layouts.len() == 2 { Abi { widest_alignment: 8, ..abi } } else { abi };
    let fields = match plain(text)? {
        Value::Inline(fields) => fields.laid_out(abi),
        Value::Bytes(bytes) | Value::String(bytes) => Fields::of_bytes(&bytes, abi),
        _ => return None,
    };
    let mut sizes = Vec::from_iter(argument.layouts.iter().map(|layout| layout.size as usize));
    // A slot that may have been widened holds the value in its low bits.
    if sizes == [abi.narrowest_slot()] {
        sizes[0] = fields.padded_size().next_power_of_two().min(abi.narrowest_slot());
    }
    Some(fields.spread(&sizes)?.into_iter().map(Value::Inline).collect())
}

fn character(text: &str) -> Option<char> {
    let inner = text.strip_prefix('\'')?.strip_suffix('\'')?;
    inner
        .parse()
        .ok()
        .or_else(|| String::from_utf8(quoted(&format!("\"{inner}\""))?).ok()?.parse().ok())
}

fn magnitude(text: &str) -> Option<u128> {
    let (radix, digits) = text.strip_prefix("0x").map_or((10, text), |digits| (16, digits));
    u128::from_str_radix(&digits.replace('_', ""), radix).ok()
}

fn signed(text: &str) -> Option<i128> {
    match text.strip_prefix('-') {
        Some(digits) => 0_i128.checked_sub_unsigned(magnitude(digits)?),
        None => magnitude(text)?.try_into().ok(),
    }
}

/// Seconds and nanoseconds. No float is involved, so every digit counts.
fn duration(text: &str) -> Option<[u64; 2]> {
    let (number, places) =
        UNITS.into_iter().find_map(|(unit, places)| Some((text.strip_suffix(unit)?, places)))?;
    let (whole, fraction) = number.split_once('.').unwrap_or((number, ""));
    if whole.is_empty() || fraction.len() > places {
        return None;
    }
    let all: u128 = format!("{whole}{fraction:0<places$}").parse().ok()?;
    Some([(all / NANOSECONDS).try_into().ok()?, (all % NANOSECONDS) as u64])
}
