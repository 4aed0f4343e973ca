//! The names and types of a site's arguments, from `.note.usdt`. `docs/formats.md` has the layout.

use std::fmt;

use crate::section::take_string;

/// Kinds from here on take two slots.
const FIRST_PAIR: u8 = 128;
const SINGLES: [&str; 19] = [
    "?", "u8", "u16", "u32", "u64", "usize", "i8", "i16", "i32", "i64", "isize", "bool", "char",
    "f32", "f64", "ptr", "cstr", "struct", "ptr",
];
const PAIRS: [&str; 7] = ["u128", "i128", "str", "bytes", "os_str", "duration", "struct"];

/// A site's arguments as its author wrote them. It prints as `(id: u64, path: str)`.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Signature<'a>(&'a [u8]);

/// One argument in a [`Signature`].
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Parameter<'a> {
    /// Its name, if it has one.
    pub name: Option<&'a str>,
    /// Its declared type, or else its kind, such as `u64` or `str`; `?` for a kind from a later release.
    pub type_name: &'a str,
    /// How many arguments of the spec it takes: 1 or 2.
    pub slots: usize,
}

impl<'a> Signature<'a> {
    pub(crate) fn parse(entries: &'a [u8]) -> Result<Self, &'static str> {
        let mut rest = entries;
        while take_parameter(&mut rest)?.is_some() {}
        Ok(Self(entries))
    }

    /// The arguments in order.
    pub fn parameters(&self) -> impl Iterator<Item = Parameter<'a>> + use<'a> {
        let mut rest = self.0;
        std::iter::from_fn(move || take_parameter(&mut rest).ok()?)
    }
}

fn take_parameter<'a>(entries: &mut &'a [u8]) -> Result<Option<Parameter<'a>>, &'static str> {
    let Some(&kind) = entries.split_off_first() else { return Ok(None) };
    let (name, declared_type) = (take_string(entries)?, take_string(entries)?);
    let kind_name = match kind.checked_sub(FIRST_PAIR) {
        Some(index) => PAIRS.get(usize::from(index)),
        None => SINGLES.get(usize::from(kind)),
    };
    Ok(Some(Parameter {
        name: (!name.is_empty()).then(|| name.trim_start_matches("r#")),
        type_name: if declared_type.is_empty() { kind_name.unwrap_or(&"?") } else { declared_type },
        slots: if kind < FIRST_PAIR { 1 } else { 2 },
    }))
}

impl fmt::Display for Signature<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str("(")?;
        for (index, parameter) in self.parameters().enumerate() {
            f.write_str(if index == 0 { "" } else { ", " })?;
            if let Some(name) = parameter.name {
                write!(f, "{name}: ")?;
            }
            f.write_str(parameter.type_name)?;
        }
        f.write_str(")")
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_later_kind_keeps_its_slots_and_a_declared_type_wins() {
        let signature = Signature::parse(b"\x7fa\0\0\xff\0\0\x0fr#ref\0struct item *\0").unwrap();
        assert_eq!(signature.to_string(), "(a: ?, ?, ref: struct item *)");
        assert_eq!(signature.parameters().map(|p| p.slots).collect::<Vec<_>>(), [1, 2, 1]);
    }

    #[test]
    fn a_cut_entry_is_an_error() {
        assert!(Signature::parse(b"\x04id\0").is_err());
    }
}
