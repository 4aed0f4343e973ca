//! Draws outcomes for people and for CI.

mod details;
pub mod github;
mod html;
mod junit;
mod progress;
mod reproducible;
mod summary;
mod timings;

use std::collections::HashSet;
use std::hash::Hash;

pub use details::details;
pub(crate) use details::excerpt;
pub use html::html;
pub use junit::junit;
pub use progress::Meter;
pub use reproducible::for_report;
pub(crate) use reproducible::is_wanted as must_be_reproducible;
pub use summary::Summary;
pub use timings::timings;

/// Each value once, in the order in which they first come.
pub(crate) fn distinct<T: Clone + Eq + Hash>(values: impl IntoIterator<Item = T>) -> Vec<T> {
    let mut seen = HashSet::new();
    values.into_iter().filter(|value| seen.insert(value.clone())).collect()
}
