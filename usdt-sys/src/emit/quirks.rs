//! The forms that tracers misread on an architecture.

pub(crate) struct Quirks {
    /// A constant that has to go in a register. The table's `immediate` must pass it over too.
    pub misread_constant: Option<i64>,
    /// Whether a slot of 1, 2 or 4 bytes has to be widened to 8.
    pub widens: bool,
}

impl Quirks {
    #[allow(dead_code, reason = "an architecture may have every quirk")]
    pub const NONE: Self = Self { misread_constant: None, widens: false };
}
