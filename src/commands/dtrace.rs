//! `usdt dtrace`

use std::ffi::OsString;
use std::path::Path;

use anyhow::Result;
use usdt_gen::dtrace;

use crate::output::{Status, emit};

/// The arguments for `dtrace`, if we were called through a link of that name or as `usdt dtrace`.
/// They bypass clap, to which `-h` would be a plea for help.
pub fn arguments() -> Option<Vec<OsString>> {
    let mut arguments = std::env::args_os();
    let is_link = Path::new(&arguments.next()?).file_name()? == "dtrace";
    (is_link || arguments.next()? == "dtrace").then(|| arguments.collect())
}

pub fn run(arguments: Vec<OsString>) -> Result<Status> {
    if arguments.iter().any(|argument| argument == "--help") {
        emit(None, dtrace::USAGE)?;
    } else {
        dtrace::run(arguments, env!("USDT_TARGET"))?;
    }
    Ok(Status::Well)
}
