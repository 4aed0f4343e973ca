//! One module for each subcommand.

pub mod check;
pub mod conform;
pub mod doctor;
pub mod dtrace;
pub mod generate;
pub mod header;
pub mod list;
pub mod manual;
pub mod matrix;
pub mod script;
pub mod setup;
pub mod test;
pub mod trace;
