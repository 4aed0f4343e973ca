//! The part of an argument before the `@`.

use std::fmt;

/// How many bytes an argument has, and how to read them.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Layout {
    /// The size in bytes. It governs, whatever the width of the register named.
    pub size: u32,
    /// Whether the size has a minus sign.
    pub signed: bool,
    /// Whether the size is followed by `f`.
    pub float: bool,
}

impl Layout {
    /// Parts one argument of a spec into its layout, if it has one, and the text of its operand.
    pub(crate) fn split_off(text: &str) -> (Option<Self>, &str) {
        let sized = text.split_once('@').and_then(|(size, rest)| Some((Self::parse(size)?, rest)));
        sized.map_or((None, text), |(layout, operand)| (Some(layout), operand))
    }

    fn parse(text: &str) -> Option<Self> {
        let unsigned = text.strip_prefix('-');
        let text = unsigned.unwrap_or(text);
        let integral = text.strip_suffix('f');
        let digits = integral.unwrap_or(text);
        Some(Self {
            size: digits.parse().ok().filter(|_| !digits.starts_with('+'))?,
            signed: unsigned.is_some(),
            float: integral.is_some(),
        })
    }
}

impl fmt::Display for Layout {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let sign = if self.signed { "-" } else { "" };
        let float = if self.float { "f" } else { "" };
        write!(f, "{sign}{}{float}", self.size)
    }
}
