//! Builds test programs across compilers, optimisation levels and architectures, and judges what
//! real tracers read from them. This is the library behind `usdt test`.
//!
//! A [`Plan`] crosses [`Case`]s with the axes of a [`Matrix`] profile into [`Cell`]s. A [`Runner`]
//! takes each through build, notes, untraced run, trace and judgement to an [`Outcome`].

mod arch;
mod case;
pub mod conform;
mod error;
mod fetch;
mod files;
mod judge;
mod machine;
mod matrix;
mod missing;
mod outcome;
mod plan;
mod process;
mod random;
pub mod report;
mod results;
mod run;
mod sync;
pub mod text;
mod toolchain;
mod tools;
mod tracer;
mod version;

pub use case::Case;
pub use error::Error;
pub use fetch::{Cache, Download};
pub use matrix::{Axis, Matrix, Opt};
pub use missing::Missing;
pub use outcome::{Blame, Culprit, Failure, Origin, Outcome, Stage, Times, Verdict};
pub use plan::{Cell, Plan, Selection, Shard};
pub use process::{is_interrupted, stop_children_on_signals};
pub use random::RandomCases;
pub use run::{Progress, Runner};
pub use tools::{Need, Tools};
pub use tracer::{SERVE_COMMAND, serve};
