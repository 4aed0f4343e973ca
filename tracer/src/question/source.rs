//! What a name in a question stands for at one site.

use usdt_notes::{Kind, Layout};

use super::arguments::{Argument, Type, slot_named};

#[derive(Clone, Debug, PartialEq)]
pub enum Source {
    Pid,
    Tid,
    Argument(Argument),
}

/// The left side of a comparison is always a source. A duration counts in nanoseconds, and an IPv4
/// address is the number in its slot.
#[derive(Clone, Debug, PartialEq)]
pub enum Operand {
    Source(Source),
    Integer(i128),
    Float(f64),
    Text(Vec<u8>),
    Null,
}

/// Why a site cannot serve a part of the question.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(super) enum Misfit {
    /// It has the name, but with another type. This is the whole sentence.
    Type(String),
    Lacks(String),
}

impl Source {
    pub fn value_type(&self) -> Type {
        match self {
            Self::Pid | Self::Tid => Type::Integer,
            Self::Argument(argument) => argument.value_type(),
        }
    }

    pub(super) fn is_optional(&self) -> bool {
        matches!(self, Self::Argument(argument) if argument.none.is_some())
    }
}

/// An argument's own name comes before `argN`, `pid` and `tid`.
pub(super) fn source(arguments: &[Argument], name: &str) -> Result<Source, Misfit> {
    let by_slot = || {
        let slot = slot_named(name)?;
        let whole = arguments.iter().find(|one| one.slots[0] == slot).cloned();
        // The second slot of a pair is a length, nanoseconds, or the upper half of a value.
        let second = || {
            let pair = arguments.iter().find(|one| one.slots.contains(&slot))?;
            let layout = Layout { size: 8, signed: pair.kind == Kind::I128, float: false };
            Some(Argument::of_slot(slot, layout))
        };
        whole.or_else(second)
    };
    let named = arguments.iter().find(|one| one.name.as_deref() == Some(name)).cloned();
    match (named.or_else(by_slot), name) {
        (Some(argument), _) => Ok(Source::Argument(argument)),
        (None, "pid") => Ok(Source::Pid),
        (None, "tid") => Ok(Source::Tid),
        (None, _) => Err(Misfit::Lacks(name.to_owned())),
    }
}
