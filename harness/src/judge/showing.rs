//! Writes an event as an `expect:` line would have it.

use std::time::Duration;

use usdt_notes::Kind;
use usdt_trace::Value as Typed;

use super::expected::{Expected, integers};
use crate::case::Value;
use crate::model::{Abi, Argument, Event, Notes};

/// `like` is a line for the same probe, which tells how its arguments were read.
pub(super) fn show(event: &Event, like: Option<&Expected<'_>>, notes: &Notes) -> String {
    let values = like.map_or(&[][..], |line| &line.values);
    let slot = |slot| by_slot(event, slot, values.get(slot).unwrap_or(&Value::Any), notes);
    let was_read = |argument: &&Argument| {
        argument.slots().any(|slot| values.get(slot).is_some_and(|value| *value != Value::Any))
    };
    let named = |argument: &Argument| {
        let slots = || Vec::from_iter(argument.slots().map(slot)).join(",");
        format!(
            "{}={}",
            argument.label(),
            by_type(event, argument, notes.abi).unwrap_or_else(slots)
        )
    };
    let arguments: Vec<_> = match like.and_then(|line| line.arguments) {
        Some(arguments) => arguments.iter().filter(was_read).map(named).collect(),
        None => (0..event.arguments.len()).map(slot).collect(),
    };
    [vec![event.probe.to_string()], arguments].concat().join(" ")
}

fn by_slot(event: &Event, slot: usize, like: &Value, notes: &Notes) -> String {
    let observed = event.arguments.get(slot).cloned().unwrap_or_default();
    let Some(word) = observed.word else { return "*".to_owned() };
    let pointee = like.pointee_size().and_then(|size| observed.bytes.get(&size));
    let pointee = pointee.map_or(&[][..], Vec::as_slice);
    match like {
        Value::Inline(fields) => fields.show(&fields.bytes_of(&observed)),
        Value::String(_) if word != 0 => {
            format!("\"{}\"", observed.string.as_deref().unwrap_or_default().escape_ascii())
        }
        Value::Bytes(_) if word != 0 => format!("b\"{}\"", pointee.escape_ascii()),
        Value::Pointee(fields) if word != 0 => format!("&{}", fields.show(pointee)),
        _ => integers(event, slot, notes).first().copied().unwrap_or(word.into()).to_string(),
    }
}

/// `None` if the slots say it as well, or hold no value of the type, as after a tracer's mistake.
fn by_type(event: &Event, argument: &Argument, abi: Abi) -> Option<String> {
    let word = |offset: usize| event.arguments.get(argument.first_slot + offset)?.word;
    if argument.none.is_some_and(|mark| word(1) == Some(mark))
        || argument.is_behind_an_address() && word(0) == Some(0)
    {
        return Some(Typed::Null.to_string());
    }
    if argument.is_behind_an_address() {
        return text(event, argument);
    }
    let Some(low) = word(0) else { return Some("Some(*)".to_owned()) };
    if argument.none == Some(0) && word(1) != Some(1) {
        return None;
    }
    let wide = || Some(u128::from(word(1)?) << 64 | u128::from(low));
    let nanoseconds = || u32::try_from(word(1)?).ok().filter(|&count| count < 1_000_000_000);
    let typed = match (argument.kind, argument.layouts[0]) {
        (Kind::Bool, _) if low <= 1 => Typed::Bool(low == 1),
        (Kind::Char, _) => Typed::Char(char::from_u32(low.try_into().ok()?)?),
        (Kind::Float, _) if argument.size == 4 => f32::from_bits(low.try_into().ok()?).into(),
        (Kind::Float, _) => f64::from_bits(low).into(),
        (Kind::U128, _) => wide()?.into(),
        (Kind::I128, _) => wide()?.cast_signed().into(),
        (Kind::Duration, _) => Duration::new(low, nanoseconds()?).into(),
        (Kind::Time, _) => {
            let time = chrono::DateTime::from_timestamp(low.cast_signed(), nanoseconds()?)?;
            return Some(format!("{time:?}"));
        }
        (Kind::Ipv4, _) => {
            let octets = abi.byte_order().encode(u32::try_from(low).ok()?.into(), 4);
            Typed::Ip(<[u8; 4]>::try_from(octets).ok()?.into())
        }
        (Kind::Number, layout) if layout.signed && argument.none.is_some() => {
            low.cast_signed().into()
        }
        (Kind::Number, _) if argument.none.is_some() => low.into(),
        _ => return None,
    };
    Some(typed.to_string())
}

/// Only as many bytes are read as some line expects, so longer text is shown in part.
fn text(event: &Event, argument: &Argument) -> Option<String> {
    let address = event.arguments.get(argument.first_slot)?;
    let longest = address.bytes.values().next_back().or(address.string.as_ref());
    let mut bytes = address.string.clone().or(longest.cloned()).unwrap_or_default();
    let length = match argument.slots().nth(1) {
        Some(slot) => event.arguments.get(slot).and_then(|length| length.word),
        None => Some(bytes.iter().position(|&byte| byte == 0).unwrap_or(bytes.len()) as u64),
    };
    let Some(length) = length.filter(|_| longest.is_some() || length == Some(0)) else {
        return Some(length.map_or("Some(*)".to_owned(), |length| format!("...({length} bytes)")));
    };
    bytes.truncate(length.try_into().unwrap_or(usize::MAX));
    let rest =
        if length > bytes.len() as u64 { format!("...({length} bytes)") } else { String::new() };
    let typed = match (String::from_utf8(bytes.clone()), argument.kind) {
        (Err(_), _) | (_, Kind::Bytes) => Typed::Bytes(bytes),
        (Ok(text), Kind::Text | Kind::CString) => Typed::Text(text),
        (Ok(text), _) => Typed::Variant(text),
    };
    Some(format!("{typed}{rest}"))
}
