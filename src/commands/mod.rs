//! One module for each subcommand.

pub mod doctor;
pub mod header;
pub mod list;
pub mod setup;
pub mod test;
