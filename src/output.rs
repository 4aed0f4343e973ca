//! Where results go: standard output, a file, standard error and the exit status.

use std::io::{self, BufWriter, ErrorKind, StdoutLock, Write};
use std::path::Path;

use anyhow::{Context, Result, ensure};
use usdt_harness::text::{is_unprintable, printable, printable_line};

/// How a command ended, as its exit status.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub enum Status {
    Well = 0,
    Faulty = 1,
    CouldNotRun = 2,
}

/// Standard output, which falls silent once its reader has gone, as under `| head`.
pub struct Stdout(BufWriter<StdoutLock<'static>>);

impl Stdout {
    pub fn new() -> Self {
        Self(BufWriter::with_capacity(64 << 10, io::stdout().lock()))
    }

    pub fn line(&mut self, text: impl std::fmt::Display) -> Result<()> {
        unless_closed(writeln!(self.0, "{text}"))
    }

    pub fn json(&mut self, value: &impl serde::Serialize) -> Result<()> {
        self.line(json_line(value)?)
    }

    pub fn flush(&mut self) -> Result<()> {
        unless_closed(self.0.flush())
    }
}

/// JSON allows raw DEL and C1 controls, which a terminal may obey.
pub fn json_line(value: &impl serde::Serialize) -> serde_json::Result<String> {
    let json = serde_json::to_string(value)?;
    if json.bytes().all(|byte| byte < 0x7f) {
        return Ok(json);
    }
    let escape =
        |c| if is_unprintable(c) { format!("\\u{:04x}", u32::from(c)) } else { c.to_string() };
    Ok(json.chars().map(escape).collect())
}

pub fn refuse_to_replace(input: &Path, output: Option<&Path>) -> Result<()> {
    let is_same = output.is_some_and(|output| usdt_gen::is_same_file(input, output));
    ensure!(!is_same, "the output would replace {}", input.display());
    Ok(())
}

/// A folder for generated cases, which goes when it is dropped.
pub fn folder_for_cases() -> Result<tempfile::TempDir> {
    let folder = tempfile::Builder::new().prefix("usdt-cases-").tempdir();
    folder.context("cannot make a temporary folder")
}

fn unless_closed(result: io::Result<()>) -> Result<()> {
    match result {
        Err(error) if error.kind() == ErrorKind::BrokenPipe => Ok(()),
        other => other.context("cannot write to standard output"),
    }
}

/// Writes generated text to a file, or to standard output if there is none.
pub fn emit(path: Option<&Path>, text: &str) -> Result<()> {
    if let Some(path) = path {
        return Ok(usdt_gen::write_if_changed(path, text)?);
    }
    let mut stdout = Stdout::new();
    stdout.line(text.trim_end())?;
    stdout.flush()
}

/// A line for people, which must stay out of the results.
pub fn remark(message: impl std::fmt::Display) {
    let _ = writeln!(io::stderr(), "{}", printable_line(&message.to_string()));
}

/// An error for people, after which the command may go on.
pub fn complain(message: impl std::fmt::Display) {
    let _ = writeln!(io::stderr(), "error: {}", printable(&message.to_string()));
}
