//! Reads and writes whole files, with their paths in the errors.

use std::path::Path;

use crate::base::error::{At, Error, Result};
use crate::base::process::while_none_starts;
use crate::base::system;

/// A file that a person has written, as plain text with Unix line ends.
pub(crate) fn read_text(path: &Path) -> Result<String> {
    usdt_gen::read_text(path).map_err(|error| Error::Other(error.to_string()))
}

/// Whether `path` is an ELF file that holds this text. A script, or a launcher that picks another
/// program to run, is not.
pub(crate) fn is_compiled_with(path: &Path, text: &str) -> bool {
    usdt_notes::FileBytes::open(path).is_ok_and(|bytes| {
        bytes.starts_with(b"\x7fELF") && memchr::memmem::find(&bytes, text.as_bytes()).is_some()
    })
}

/// Writes a file, and the folders above it.
pub(crate) fn write_file(path: &Path, contents: impl AsRef<[u8]>) -> Result<()> {
    path.parent().map_or(Ok(()), std::fs::create_dir_all).at(path)?;
    std::fs::write(path, contents).at(path)
}

/// Writes a file that may be run. A child that starts meanwhile would hold it open for
/// writing until it execs, and so keep it from being run.
pub(crate) fn write_program(path: &Path, contents: impl AsRef<[u8]>) -> Result<()> {
    while_none_starts(|| write_file(path, contents))?;
    system::set_mode(path, 0o755).at(path)
}
