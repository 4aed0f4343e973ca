//! Reading what people write, and writing what is generated.

use std::io::{self, Read, Write};
use std::path::Path;

use crate::error::{Error, Result};

/// A provider of 1,000 probes is about 100 KiB.
const MAX_TEXT_SIZE: u64 = 16 << 20;

/// The text without a byte order mark, and with Unix line ends. Bytes that are not UTF-8, as in a
/// Latin-1 comment, become U+FFFD.
pub fn read_text(path: &Path) -> Result<String> {
    let mut bytes = Vec::new();
    let read = std::fs::File::open(path)
        .and_then(|file| file.take(MAX_TEXT_SIZE + 1).read_to_end(&mut bytes));
    if read.map_err(Error::file("read", path))? as u64 > MAX_TEXT_SIZE {
        return Err(Error::Other(format!("{} is over the limit of 16 MiB", path.display())));
    }
    if bytes.contains(&0) {
        return Err(Error::Other(format!(
            "{} has NUL bytes; save it as UTF-8 text",
            path.display()
        )));
    }
    let text = String::from_utf8_lossy(&bytes);
    Ok(text.trim_start_matches('\u{feff}').replace("\r\n", "\n").replace('\r', "\n"))
}

/// Whether both paths lead to one existing file.
pub fn is_same_file(a: &Path, b: &Path) -> bool {
    a.canonicalize().is_ok_and(|a| b.canonicalize().is_ok_and(|b| a == b))
}

/// Replaces a file whole or not at all. One that would not change keeps its time stamp.
pub fn write_if_changed(path: &Path, contents: impl AsRef<[u8]>) -> Result<()> {
    replace(path, contents.as_ref()).map_err(Error::file("write", path))
}

fn replace(path: &Path, contents: &[u8]) -> io::Result<()> {
    let existing = path.metadata().ok();
    if existing.as_ref().is_some_and(|file| !file.is_file()) {
        // It is a device or a pipe, which a rename would destroy.
        return std::fs::write(path, contents);
    }
    if std::fs::read(path).is_ok_and(|old| old == contents) {
        return Ok(());
    }
    let path = path.canonicalize().or_else(|_| std::path::absolute(path))?;
    // It is created as any other file is, whereas tempfile would make it private.
    let mut file = tempfile::Builder::new()
        .make_in(path.parent().unwrap_or(&path), |name| std::fs::File::create_new(name))?;
    file.write_all(contents)?;
    if let Some(existing) = existing {
        file.as_file().set_permissions(existing.permissions())?;
    }
    file.persist(path).map(drop).map_err(io::Error::from)
}
