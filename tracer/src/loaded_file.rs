//! A file that a running process has loaded.

use std::io;
use std::path::PathBuf;

use usdt_notes::FileBytes;

/// A file that a process has mapped code from.
#[derive(Debug)]
#[non_exhaustive]
pub struct LoadedFile {
    /// Its path, as the process sees it.
    pub path: PathBuf,
    /// Its contents, if they can still be had.
    pub bytes: io::Result<FileBytes>,
    /// What loading has added to its addresses.
    pub bias: Option<u64>,
    /// The path by which we have reached it, mostly through `/proc`.
    pub opened_as: Option<PathBuf>,
}
