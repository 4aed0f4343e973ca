//! One module for each subcommand.

pub mod doctor;
pub mod dtrace;
pub mod generate;
pub mod header;
pub mod list;
pub mod setup;
pub mod test;
