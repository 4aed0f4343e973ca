//! The `printf`s for one probe.

use std::fmt;

use usdt_notes::check::{Effect, Support};
use usdt_notes::{Kind, Layout, Parameter, Site};

use super::quoting::label;

/// Every version of `buf()` takes this many bytes by default.
const LONGEST_SLICE: usize = 56;
/// Before 0.22, strings lie on the BPF stack, which holds no more in one `printf`.
const STRINGS_PER_CALL: usize = 2;

pub struct Action(Vec<Field>);

/// A part of the line.
struct Field {
    format: String,
    values: Vec<String>,
    is_string: bool,
}

impl Action {
    /// `strings` are the slots that the user says hold C strings.
    pub fn new(title: &str, sites: &[Site<'_>], tracers: &Support, strings: &[usize]) -> Self {
        let mut fields = vec![Field::new(&format!("%d {title}"), &["pid".to_owned()])];
        let (parameters, layouts) = common_parameters(sites);
        let limit = sites[0].architecture.map_or(0, |known| tracers.readable_slots(known));
        let is_misread = |slot: usize| {
            let mut effects = sites
                .iter()
                .flat_map(|site| site.slots().nth(slot))
                .flat_map(|slot| tracers.effects_of(&slot));
            slot >= limit || effects.any(|(_, effect)| effect >= Effect::Wrong)
        };
        let mut slot = 0;
        for Parameter { name, kind, slots, .. } in parameters {
            let kind = if slots == 1 && strings.contains(&slot) { Kind::CString } else { kind };
            let mut field = match (slot..slot + slots).any(is_misread) {
                true => Field::new("?", &[]),
                false => Field::of(kind, slot, slots, layouts[slot]),
            };
            let name = name.map(|name| label(name) + "=").unwrap_or_default();
            field.format = format!(" {name}{}", field.format);
            fields.push(field);
            slot += slots;
        }
        Self(fields)
    }
}

/// A clause cannot tell its sites apart, so where they differ only the slots that all have are
/// printed, and one whose sign differs has no layout.
fn common_parameters<'a>(sites: &[Site<'a>]) -> (Vec<Parameter<'a>>, Vec<Option<Layout>>) {
    let layouts = |site: &Site<'_>| site.slots().map(|one| one.layout).collect::<Vec<_>>();
    let agree = |(a, b): (Option<Layout>, Option<Layout>)| {
        a.filter(|a| Some(a.signed) == b.map(|b| b.signed))
    };
    let common = sites.iter().map(layouts).reduce(|a, b| a.into_iter().zip(b).map(agree).collect());
    let (common, first) = (common.unwrap_or_default(), sites[0].parameters());
    let meaning =
        |all: Vec<Parameter<'a>>| all.iter().map(|p| (p.name, p.kind, p.slots)).collect::<Vec<_>>();
    if sites.iter().all(|site| meaning(site.parameters()) == meaning(first.clone())) {
        return (first, common);
    }
    (vec![Parameter::PLAIN; common.len()], common)
}

impl Field {
    fn new(format: &str, values: &[String]) -> Self {
        Self { format: format.to_owned(), values: values.to_vec(), is_string: false }
    }

    /// Versions differ in `%p` and in `print()`, and agree on these.
    fn of(kind: Kind, slot: usize, slots: usize, layout: Option<Layout>) -> Self {
        let (first, second) = (format!("arg{slot}"), format!("arg{}", slot + 1));
        let string =
            |format, values: &[String]| Self { is_string: true, ..Self::new(format, values) };
        match (kind, layout) {
            (Kind::CString, _) => string("\\\"%s\\\"", &[format!("str({first})")]),
            // `str(pointer, length)` drops the last byte in some versions.
            (Kind::Text | Kind::Bytes, _) => {
                let is_cut = format!("{second} > {LONGEST_SLICE}");
                let bytes = format!("buf({first}, {is_cut} ? {LONGEST_SLICE} : {second})");
                string("\\\"%r\\\"%s", &[bytes, format!("{is_cut} ? \"...\" : \"\"")])
            }
            (Kind::U128 | Kind::I128, _) => Self::new("0x%016lx%016lx", &[second, first]),
            (Kind::Duration, _) => Self::new("%lu.%09lus", &[first, second]),
            _ if slots == 2 => Self::new("{0x%lx, 0x%lx}", &[first, second]),
            (Kind::Float, _) => Self::new("bits:0x%lx", &[first]),
            (Kind::Char, _) => Self::new("U+%04lX", &[first]),
            (Kind::Number | Kind::Bool, Some(layout)) => {
                Self::new(if layout.signed { "%ld" } else { "%lu" }, &[first])
            }
            _ => Self::new("0x%lx", &[first]),
        }
    }
}

impl fmt::Display for Action {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let (mut format, mut values, mut strings) = (String::new(), String::new(), 0);
        for field in &self.0 {
            if field.is_string && strings == STRINGS_PER_CALL {
                writeln!(f, "\tprintf(\"{format}\"{values});")?;
                (format, values, strings) = (String::new(), String::new(), 0);
            }
            format += &field.format;
            values.extend(field.values.iter().map(|value| format!(", {value}")));
            strings += usize::from(field.is_string);
        }
        writeln!(f, "\tprintf(\"{format}\\n\"{values});")
    }
}
