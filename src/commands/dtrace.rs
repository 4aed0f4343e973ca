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
    let is_link = is_named_dtrace(Path::new(&arguments.next()?), std::env::consts::EXE_SUFFIX);
    (is_link || arguments.next()? == "dtrace").then(|| arguments.collect())
}

/// On Windows a program has a suffix, which the caller may leave out, and a name in any case.
fn is_named_dtrace(program: &Path, suffix: &str) -> bool {
    let name = program.file_name().unwrap_or_default();
    if suffix.is_empty() {
        return name == "dtrace";
    }
    name.eq_ignore_ascii_case("dtrace") || name.eq_ignore_ascii_case(format!("dtrace{suffix}"))
}

pub fn run(arguments: Vec<OsString>) -> Result<Status> {
    if arguments.iter().any(|argument| argument == "--help") {
        emit(None, dtrace::USAGE)?;
    } else {
        dtrace::run(arguments, env!("USDT_TARGET"))?;
    }
    Ok(Status::Well)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_link_has_the_suffix_of_its_system() {
        let names = ["bin/dtrace", "dtrace.exe", "DTrace.EXE", "dtrace.old", "usdt.exe"];
        let taken = |suffix| names.map(|name| is_named_dtrace(Path::new(name), suffix));
        assert_eq!(taken(""), [true, false, false, false, false]);
        assert_eq!(taken(".exe"), [true, true, true, false, false]);
    }
}
