//! The arguments of a spec as typed values, in the syntax of their architecture.

use std::fmt;

use crate::arch::Architecture;
use crate::spec::{Layout, Operand, split};

/// Parses a note's whole argument string. An operand that is not understood, as are all those of
/// an unknown architecture, becomes [`Operand::Text`], so nothing fails and nothing is lost.
pub fn slots(spec: &str, architecture: Option<Architecture>) -> impl Iterator<Item = Slot<'_>> {
    split(spec).map(move |text| Slot::parse(text, architecture))
}

/// One argument of a site's spec, which bpftrace calls `argN`. What its author wrote as one
/// argument may take two slots. It prints in the syntax of its architecture.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Slot<'a> {
    /// The part before the `@`, which old notes leave out.
    pub layout: Option<Layout>,
    /// Where the value is.
    pub operand: Operand<'a>,
    /// Whose syntax the operand has.
    pub architecture: Option<Architecture>,
}

impl<'a> Slot<'a> {
    /// Parses a single slot.
    pub fn parse(text: &'a str, architecture: Option<Architecture>) -> Self {
        let (layout, operand) = Layout::split_off(text);
        let parsed = architecture.and_then(|known| (known.definition().parse)(operand));
        Self { layout, operand: parsed.unwrap_or(Operand::Text(operand)), architecture }
    }

    /// The operand, even if it is in Intel syntax. `spec` is the argument string that it comes
    /// from, which may tell a bare number from an address.
    pub fn understood(&self, spec: &str) -> Option<Operand<'a>> {
        match self.operand {
            Operand::Text(text) => (self.architecture?.definition().parse_dialect)(text, spec),
            operand => Some(operand),
        }
    }
}

impl fmt::Display for Slot<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        if let Some(layout) = self.layout {
            write!(f, "{layout}@")?;
        }
        match (self.architecture, &self.operand) {
            (Some(architecture), operand) => (architecture.definition().print)(operand, f),
            (None, Operand::Text(text)) => f.write_str(text),
            (None, operand) => write!(f, "{operand:?}"),
        }
    }
}
