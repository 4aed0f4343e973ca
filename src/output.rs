//! Where results go: standard output, or a file.

use std::io::{self, BufWriter, ErrorKind, StdoutLock, Write};
use std::path::Path;

use anyhow::{Context, Result};

/// Standard output, which falls silent once its reader has gone, as under `| head`.
pub struct Stdout(BufWriter<StdoutLock<'static>>);

impl Stdout {
    pub fn new() -> Self {
        Self(BufWriter::new(io::stdout().lock()))
    }

    pub fn line(&mut self, text: impl std::fmt::Display) -> Result<()> {
        unless_closed(writeln!(self.0, "{text}"))
    }

    pub fn json(&mut self, value: &impl serde::Serialize) -> Result<()> {
        self.line(serde_json::to_string(value)?)
    }

    pub fn flush(&mut self) -> Result<()> {
        unless_closed(self.0.flush())
    }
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
