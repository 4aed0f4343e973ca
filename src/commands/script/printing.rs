//! The `printf`s that show one hit.

use usdt_trace::question::Argument;

use super::fields::Field;
use super::lines::indented;
use super::quoting::label;
use super::values::Values;

/// Before 0.22, what one `printf` takes lies on the BPF stack, which holds no more than this.
const STRINGS_PER_CALL: usize = 2;
const STRING_BYTES_PER_CALL: usize = 200;
const VALUES_PER_CALL: usize = 16;
/// A field that has other forms multiplies the `printf`s of its call.
const FORMS_PER_CALL: usize = 8;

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
    let fits = |call: &[Field]| {
        call.iter().filter(|field| field.is_string).count() <= most_strings
            && call.iter().map(|field| field.values.len()).sum::<usize>() <= VALUES_PER_CALL
            && call.iter().map(Field::forms).product::<usize>() <= FORMS_PER_CALL
    };
    statements.extend(fields.iter().flat_map(|field| field.preparation.clone()));
    let mut rest = &fields[..];
    while !rest.is_empty() {
        let length = (2..=rest.len()).take_while(|&length| fits(&rest[..length])).last();
        let (call, later) = rest.split_at(length.unwrap_or(1));
        statements.extend(printf(&Vec::from_iter(call)));
        rest = later;
    }
    statements
}

/// One `printf` for each form that the fields can take, so that the line stays in one piece.
fn printf(fields: &[&Field]) -> Vec<String> {
    let mut instead =
        fields.iter().enumerate().filter_map(|(at, one)| Some((at, one.instead.as_ref()?)));
    let Some((at, (test, other))) = instead.next() else {
        let format: String = fields.iter().map(|field| &*field.format).collect();
        let values =
            fields.iter().flat_map(|field| &field.values).map(|value| format!(", {value}"));
        return vec![format!("printf(\"{format}\"{});", values.collect::<String>())];
    };
    let with =
        |form: &Field| indented(printf(&[&fields[..at], &[form], &fields[at + 1..]].concat()));
    let usual = Field { instead: None, ..fields[at].clone() };
    let lines = [format!("if ({test}) {{")].into_iter().chain(with(other));
    lines.chain(["} else {".to_owned()]).chain(with(&usual)).chain(["}".to_owned()]).collect()
}
