//! Draws outcomes for people and for CI.

mod details;
mod junit;
mod progress;
mod summary;

pub use details::details;
pub(crate) use details::excerpt;
pub use junit::junit;
pub use progress::Meter;
pub use summary::Summary;
