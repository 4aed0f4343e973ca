//! What a tracer does with a form that it is given.

/// What a tracer does with something unusual.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Effect {
    /// It reads it rightly.
    Ok,
    /// That version has not been run on that architecture.
    Untested,
    /// It gives a wrong value or misses events, and says nothing.
    Wrong,
    /// It stops with an error.
    Refused,
}

impl Effect {
    pub(super) const ALL: [Self; 4] = [Self::Ok, Self::Untested, Self::Wrong, Self::Refused];

    /// What is measured counts for more than what is not.
    pub(super) fn worse(self, other: Self) -> Self {
        std::cmp::max_by_key(self, other, |&effect| (effect != Self::Untested, effect))
    }

    /// The word for it in tables.
    pub fn name(self) -> &'static str {
        match self {
            Self::Ok => "ok",
            Self::Untested => "untested",
            Self::Wrong => "wrong",
            Self::Refused => "refused",
        }
    }
}
