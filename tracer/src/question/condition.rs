//! Comparisons, joined by `&&`, `||` and `!`.

use std::cmp::Ordering;

#[derive(Clone, Debug, PartialEq)]
pub enum Condition<T> {
    Not(Box<Self>),
    All(Vec<Self>),
    Any(Vec<Self>),
    Compare(T, Comparison, T),
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Comparison {
    Equal,
    Unequal,
    AtMost,
    AtLeast,
    Less,
    Greater,
}

impl Comparison {
    /// No symbol comes after one that it starts with.
    pub(super) const ALL: [Self; 6] =
        [Self::Equal, Self::Unequal, Self::AtMost, Self::AtLeast, Self::Less, Self::Greater];

    pub fn symbol(self) -> &'static str {
        match self {
            Self::Equal => "==",
            Self::Unequal => "!=",
            Self::AtMost => "<=",
            Self::AtLeast => ">=",
            Self::Less => "<",
            Self::Greater => ">",
        }
    }

    /// `None` is for two values that are unequal and have no order, such as NaN and a number.
    pub fn holds(self, order: Option<Ordering>) -> bool {
        let Some(order) = order else { return self == Self::Unequal };
        match self {
            Self::Equal => order.is_eq(),
            Self::Unequal => order.is_ne(),
            Self::AtMost => order.is_le(),
            Self::AtLeast => order.is_ge(),
            Self::Less => order.is_lt(),
            Self::Greater => order.is_gt(),
        }
    }

    /// The one that says the same with its sides swapped.
    pub fn mirrored(self) -> Self {
        match self {
            Self::Equal | Self::Unequal => self,
            Self::AtMost => Self::AtLeast,
            Self::AtLeast => Self::AtMost,
            Self::Less => Self::Greater,
            Self::Greater => Self::Less,
        }
    }
}

impl<T> Condition<T> {
    /// The same condition, with each comparison replaced by what `convert` makes of it.
    pub(super) fn try_map<U, E>(
        &self,
        convert: &mut impl FnMut(&T, Comparison, &T) -> Result<Condition<U>, E>,
    ) -> Result<Condition<U>, E> {
        let mut each = |parts: &[Self]| {
            parts.iter().map(|part| part.try_map(convert)).collect::<Result<_, E>>()
        };
        Ok(match self {
            Self::All(parts) => Condition::All(each(parts)?),
            Self::Any(parts) => Condition::Any(each(parts)?),
            Self::Not(inner) => Condition::Not(Box::new(inner.try_map(convert)?)),
            Self::Compare(left, comparison, right) => convert(left, *comparison, right)?,
        })
    }

    /// `None` if the result hangs on a comparison for which `compare` has none.
    pub fn holds(
        &self,
        compare: &mut impl FnMut(&T, Comparison, &T) -> Option<bool>,
    ) -> Option<bool> {
        let (parts, decisive) = match self {
            Self::Not(inner) => return inner.holds(compare).map(|holds| !holds),
            Self::Compare(left, comparison, right) => return compare(left, *comparison, right),
            Self::All(parts) => (parts, false),
            Self::Any(parts) => (parts, true),
        };
        let mut result = Some(!decisive);
        for part in parts {
            match part.holds(compare) {
                Some(holds) if holds == decisive => return Some(decisive),
                Some(_) => {}
                None => result = None,
            }
        }
        result
    }
}
