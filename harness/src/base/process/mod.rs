//! Every child that the harness starts: each has a deadline, and none outlives us.

mod command;
mod group;
mod search;

pub(crate) use command::Command;
pub(crate) use group::{END_DESCENDANTS, Group, check_interrupted, while_none_starts};
pub use group::{is_interrupted, stop_children_on_signals};
pub(crate) use search::{find_program, program_folders};
