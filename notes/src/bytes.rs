//! The contents of a file, without copying them.

use std::fs::File;
use std::io;
use std::ops::Deref;
use std::path::Path;

/// A regular file, mapped. Only the pages that are looked at are ever read.
#[derive(Debug)]
pub struct FileBytes(memmap2::Mmap);

impl FileBytes {
    /// Maps the file at `path`. A device or a pipe is an error, as it could be endless.
    pub fn open(path: &Path) -> io::Result<Self> {
        if !path.metadata()?.is_file() {
            return Err(io::Error::other("not a regular file"));
        }
        // SAFETY: the bytes are only read, and every offset taken from them is checked against the
        // mapping's fixed length, so a file that is rewritten meanwhile gives errors and no more.
        unsafe { memmap2::Mmap::map(&File::open(path)?) }.map(Self)
    }
}

impl Deref for FileBytes {
    type Target = [u8];

    fn deref(&self) -> &[u8] {
        &self.0
    }
}
