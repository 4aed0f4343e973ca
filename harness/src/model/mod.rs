//! The plain data that the layers above hand to each other.

mod abi;
mod argument;
mod attach_point;
mod clause;
mod compiler;
mod inputs;
mod limits;
mod notes;
mod opt;
mod outcome;
mod probe;
mod problem;
mod program;
mod setting;
mod situation;
mod trace;
mod verdict;
mod wording;

pub(crate) use abi::{Abi, MOST_SLOTS};
pub(crate) use argument::Argument;
pub(crate) use attach_point::{AttachPoint, FilePart};
pub(crate) use clause::{Braces, Clause};
pub(crate) use compiler::{Compiler, CompilerFamily};
pub(crate) use inputs::{Inputs, Search};
pub(crate) use limits::{GuestSettings, Timeouts, must_be_reproducible};
pub(crate) use notes::{Finding, Notes};
pub use opt::Opt;
pub use outcome::{Blame, Culprit, Failure, Outcome, Times};
pub(crate) use probe::{ProbeName, ProbePattern};
pub(crate) use problem::{Cause, EventMismatch, NoteMismatch, Printer, Problem, TracerFault};
pub(crate) use program::{BadExit, Program, RunResult};
pub use setting::Axis;
pub(crate) use setting::{AxisValue, Header, Link, Linker, Setting};
pub(crate) use situation::{Attach, Invocation, Situation};
pub(crate) use trace::{Event, Observed, Reads, Trace};
pub use verdict::{Stage, Verdict};
