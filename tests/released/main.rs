//! A user of the first release, commit 32dbde8. It must go on compiling and passing as it is: add
//! to it, and change nothing that is here. `generated/` has what that release's `usdt` wrote.
#![allow(deprecated)]

mod codegen;
mod harness;
mod notes;
mod probes;
mod tracer;

use std::path::{Path, PathBuf};

use usdt_trace::{Ending, Notice, Tracer};

fn fixture(name: &str) -> PathBuf {
    Path::new(env!("CARGO_MANIFEST_DIR")).join("tests/released").join(name)
}

/// Compiles `source` with the host's C compiler into `folder`, and returns the output's path.
fn compile(source: &str, flags: &[&str], folder: &Path) -> PathBuf {
    let output = folder.join("output");
    let mut command = std::process::Command::new("cc");
    command.args(flags).arg(fixture(source)).arg("-o").arg(&output);
    assert!(command.status().unwrap().success(), "{command:?}");
    output
}

/// The events of a program that must exit with status 0, as they print.
fn trace(tracer: &Tracer, program: &Path) -> Vec<String> {
    let mut events = Vec::new();
    let ending = tracer.spawn(std::process::Command::new(program), |notice| {
        match notice {
            Notice::Hit(mut hit) => events.push(hit.event().to_string()),
            Notice::Warning(text) => panic!("{text}"),
            _ => {}
        }
        true
    });
    match ending.unwrap() {
        Ending::Exited(status) => assert!(status.success(), "{status}"),
        Ending::Detached(pid) => panic!("process {pid} runs on"),
    }
    events
}
