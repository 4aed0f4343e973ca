//! Argument specs as typed values: `[-]SIZE[f]@OPERAND`.

mod operand;
mod split;
pub(crate) mod syntax;

use std::fmt;

pub use operand::{Constant, Index, Memory, Notation, Number, Operand, Symbol};

use crate::Arch;

/// Parses a note's whole argument string. An operand that is not understood, as are all those of
/// an unknown architecture, becomes [`Operand::Text`], so nothing fails and nothing is lost.
pub fn arguments(spec: &str, arch: Option<Arch>) -> impl Iterator<Item = Argument<'_>> {
    split::split(spec).map(move |text| Argument::parse(text, arch))
}

/// One argument of a probe site. It prints in the syntax of its architecture.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Argument<'a> {
    /// The part before the `@`, which old notes leave out.
    pub layout: Option<Layout>,
    /// Where the value is.
    pub operand: Operand<'a>,
    /// Whose syntax the operand has.
    pub arch: Option<Arch>,
}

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

impl<'a> Argument<'a> {
    /// Parses a single argument.
    pub fn parse(text: &'a str, arch: Option<Arch>) -> Self {
        let sized =
            text.split_once('@').and_then(|(size, rest)| Some((Layout::parse(size)?, rest)));
        let operand = sized.map_or(text, |(_, operand)| operand);
        Self {
            layout: sized.map(|(layout, _)| layout),
            operand: arch
                .and_then(|arch| (arch.definition().parse)(operand))
                .unwrap_or(Operand::Text(operand)),
            arch,
        }
    }

    /// The operand, even if it is in Intel syntax. `spec` is the argument string that it comes
    /// from, which may tell a bare number from an address.
    pub fn understood(&self, spec: &str) -> Option<Operand<'a>> {
        match self.operand {
            Operand::Text(text) => (self.arch?.definition().parse_dialect)(text, spec),
            operand => Some(operand),
        }
    }
}

impl Layout {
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

impl fmt::Display for Argument<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        if let Some(layout) = self.layout {
            write!(f, "{layout}@")?;
        }
        match (self.arch, &self.operand) {
            (Some(arch), operand) => (arch.definition().print)(operand, f),
            (None, Operand::Text(text)) => f.write_str(text),
            (None, operand) => write!(f, "{operand:?}"),
        }
    }
}
