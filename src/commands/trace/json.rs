//! Events and values as JSON.

use serde::ser::{Serialize, SerializeMap, Serializer};
use serde_json::value::RawValue;
use usdt_trace::{Event, Value};

pub struct Row<'a>(pub &'a Event);

impl Serialize for Row<'_> {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        let (event, mut row) = (self.0, serializer.serialize_map(None)?);
        row.serialize_entry("provider", event.provider())?;
        row.serialize_entry("name", event.name())?;
        row.serialize_entry("pid", &event.pid)?;
        row.serialize_entry("tid", &event.tid)?;
        row.serialize_entry("args", &Vec::from_iter(event.args.iter().map(Argument)))?;
        row.serialize_entry("names", &Vec::from_iter(event.names()))?;
        row.serialize_entry("time", &event.time)?;
        row.end()
    }
}

pub struct Argument<'a>(pub &'a Value);

impl Serialize for Argument<'_> {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        let hex = |bytes: &[u8]| bytes.iter().map(|byte| format!("{byte:02x}")).collect::<String>();
        match self.0 {
            Value::Int(value) => value.serialize(serializer),
            Value::Huge(value) => value.serialize(serializer),
            Value::Bool(value) => value.serialize(serializer),
            Value::Char(value) => value.serialize(serializer),
            Value::F32(value) if value.is_finite() => value.serialize(serializer),
            Value::F64(value) if value.is_finite() => value.serialize(serializer),
            Value::Pointer(address) => address.serialize(serializer),
            Value::Text(text) | Value::Variant(text) => text.serialize(serializer),
            // Its own text keeps the order of its keys and the digits of its numbers.
            Value::Json(text) => match serde_json::from_str::<&RawValue>(text) {
                Ok(raw) if !text.contains(['\n', '\r']) => raw.serialize(serializer),
                _ => text.serialize(serializer),
            },
            Value::Null => serializer.serialize_none(),
            Value::Bytes(bytes) => serializer.collect_map([("bytes", hex(bytes))]),
            Value::Duration(duration) => duration.serialize(serializer),
            Value::Unknown { reason, bytes } => {
                serializer.collect_map([("unknown", reason.clone()), ("known", hex(bytes))])
            }
            // JSON has no number for NaN or infinity, and no type for an address or a time.
            other => serializer.collect_str(other),
        }
    }
}
