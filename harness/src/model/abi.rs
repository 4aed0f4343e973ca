//! How a program's architecture lays values out.

use usdt_notes::{Architecture, ByteOrder};

/// No header writes a probe with more.
pub(crate) const MOST_SLOTS: u32 = 12;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) struct Abi {
    pub architecture: Architecture,
    /// The most that a C struct aligns an integer to.
    pub widest_alignment: usize,
}

impl Abi {
    pub fn byte_order(self) -> ByteOrder {
        self.architecture.byte_order()
    }

    pub fn word_size(self) -> usize {
        self.architecture.word_size()
    }

    /// Our probes widen a narrower argument to this many bytes.
    pub fn narrowest_slot(self) -> usize {
        self.architecture.slot_size(1) as usize
    }
}

/// Values are parsed in this form, before their architecture is known.
impl Default for Abi {
    fn default() -> Self {
        Self { architecture: Architecture::X86_64, widest_alignment: 8 }
    }
}
