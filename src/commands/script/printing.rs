//! The `printf`s that show one hit.

use usdt_notes::Kind;
use usdt_trace::question::Argument;

use super::quoting::label;
use super::values::Values;

/// Before 0.22, what one `printf` takes lies on the BPF stack, which holds no more than this.
const STRINGS_PER_CALL: usize = 2;
const STRING_BYTES_PER_CALL: usize = 200;
const VALUES_PER_CALL: usize = 16;

/// A part of the line.
struct Field {
    format: String,
    values: Vec<String>,
    is_string: bool,
}

/// `unreadable` hears why an argument prints as `?`.
pub fn statements(
    title: &str,
    arguments: &[Argument],
    values: &Values<'_>,
    shows_time: bool,
    unreadable: &mut impl FnMut(String),
) -> Vec<String> {
    let (mut statements, mut fields) = (Vec::new(), Vec::new());
    if shows_time {
        statements.push("$now = nsecs;".to_owned());
        fields.push(Field::new(
            "%lu.%09lu ",
            ["$now / 1000000000".into(), "$now % 1000000000".into()],
        ));
    }
    fields.push(Field::new(&format!("%d {title}"), ["pid".into()]));
    for argument in arguments {
        let name = argument.name.as_deref().map(|name| label(name) + "=").unwrap_or_default();
        fields.push(Field::new(&format!(" {name}"), []));
        fields.extend(Field::of(argument, values).unwrap_or_else(|cause| {
            unreadable(cause);
            vec![Field::new("?", [])]
        }));
    }
    fields.push(Field::new("\\n", []));
    let most_strings = (STRING_BYTES_PER_CALL / values.limit()).clamp(1, STRINGS_PER_CALL);
    let (mut call, mut strings) = (Field::new("", []), 0);
    for field in fields {
        if field.is_string && strings == most_strings
            || call.values.len() + field.values.len() > VALUES_PER_CALL
        {
            statements.push(std::mem::replace(&mut call, Field::new("", [])).printf());
            strings = 0;
        }
        strings += usize::from(field.is_string);
        call.format += &field.format;
        call.values.extend(field.values);
    }
    statements.push(call.printf());
    statements
}

impl Field {
    fn new(format: &str, values: impl IntoIterator<Item = String>) -> Self {
        Self { format: format.to_owned(), values: values.into_iter().collect(), is_string: false }
    }

    fn printf(self) -> String {
        let values: String = self.values.iter().map(|value| format!(", {value}")).collect();
        format!("printf(\"{}\"{values});", self.format)
    }

    /// Versions differ in `%p` and in `print()`, and agree on these.
    fn of(argument: &Argument, values: &Values<'_>) -> Result<Vec<Self>, String> {
        let (slots, layout) = (values.slots, argument.layout);
        let word = |index: usize| slots.word(argument.slots[index]);
        let string =
            |format, values: Vec<String>| Self { is_string: true, ..Self::new(format, values) };
        Ok(vec![match argument.kind {
            Kind::CString => string("\\\"%s\\\"", vec![values.c_string(argument)?]),
            // `str(pointer, length)` drops the last byte in some versions.
            Kind::Text | Kind::Bytes => {
                let mark = format!("{} > {} ? \"...\" : \"\"", word(1)?, values.limit());
                string("\\\"%r\\\"%s", vec![values.buffer(argument)?, mark])
            }
            Kind::U128 | Kind::I128 => Self::new("0x%016lx%016lx", [word(1)?, word(0)?]),
            Kind::Duration => Self::new("%lu.%09lus", [word(0)?, word(1)?]),
            _ if argument.slots.len() == 2 => Self::new("{0x%lx, 0x%lx}", [word(0)?, word(1)?]),
            _ if layout.size > 8 => {
                let words = slots.words(argument.slots[0], values.limit().div_ceil(8).max(2))?;
                let end = if 8 * words.len() < layout.size as usize { ", ...}" } else { "}" };
                let each = words.into_iter().enumerate().map(|(index, word)| {
                    Self::new(if index == 0 { "{0x%lx" } else { ", 0x%lx" }, [word])
                });
                return Ok(each.chain([Self::new(end, [])]).collect());
            }
            kind if kind == Kind::Float || layout.float => Self::new("bits:0x%lx", [word(0)?]),
            Kind::Char => Self::new("U+%04lX", [word(0)?]),
            Kind::Number | Kind::Bool if layout.size.is_power_of_two() => {
                Self::new(if layout.signed { "%ld" } else { "%lu" }, [word(0)?])
            }
            _ => Self::new("0x%lx", [word(0)?]),
        }])
    }
}
