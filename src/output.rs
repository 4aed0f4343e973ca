//! Where results go: standard output, or a file.

use std::io::{self, BufWriter, ErrorKind, StdoutLock, Write};
use std::os::unix::fs::PermissionsExt;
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

/// Replaces a file whole or not at all. One that would not change keeps its time stamp.
pub fn write_file(path: &Path, contents: &str) -> Result<()> {
    replace(path, contents.as_bytes()).with_context(|| format!("cannot write {}", path.display()))
}

fn replace(path: &Path, contents: &[u8]) -> io::Result<()> {
    let existing = path.metadata().ok();
    if existing.as_ref().is_some_and(|file| !file.is_file()) {
        // A device or a pipe, which a rename would destroy.
        return std::fs::write(path, contents);
    }
    if std::fs::read(path).is_ok_and(|old| old == contents) {
        return Ok(());
    }
    let path = path.canonicalize().or_else(|_| std::path::absolute(path))?;
    let mut file = tempfile::Builder::new()
        .permissions(std::fs::Permissions::from_mode(0o666))
        .tempfile_in(path.parent().unwrap_or(&path))
        // The name of the temporary file would only confuse.
        .map_err(|error| io::Error::from(error.kind()))?;
    file.write_all(contents)?;
    if let Some(existing) = existing {
        file.as_file().set_permissions(existing.permissions())?;
    }
    file.persist(path).map(drop).map_err(io::Error::from)
}
