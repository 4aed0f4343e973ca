//! Digests, which name the entries of the cache and tell whether something has changed.

use std::ffi::OsStr;
use std::fs::File;
use std::io;
use std::path::Path;

use sha2::{Digest, Sha256};

/// The SHA-256 of `bytes`, in hex.
pub(crate) fn digest(bytes: impl AsRef<[u8]>) -> String {
    format!("{:x}", Sha256::digest(bytes))
}

/// The same for a file of any size.
pub(crate) fn digest_of_file(path: &Path) -> io::Result<String> {
    let mut hasher = Sha256::new();
    io::copy(&mut File::open(path)?, &mut hasher)?;
    Ok(format!("{:x}", hasher.finalize()))
}

/// A digest of named fields. Each is hashed with its length, so two lists of fields never run
/// together into the same bytes.
#[derive(Clone, Default)]
pub(crate) struct Fingerprint(Sha256);

impl Fingerprint {
    pub fn field(mut self, name: &str, value: impl AsRef<OsStr>) -> Self {
        for part in [name.as_bytes(), value.as_ref().as_encoded_bytes()] {
            self.0.update((part.len() as u64).to_le_bytes());
            self.0.update(part);
        }
        self
    }

    pub fn list(self, name: &str, values: impl IntoIterator<Item = impl AsRef<OsStr>>) -> Self {
        let with_values = values.into_iter().fold(self, |all, value| all.field(name, value));
        with_values.field("end of", name)
    }

    /// The digest, in hex.
    pub fn finish(self) -> String {
        format!("{:x}", self.0.finalize())
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn where_a_value_ends_counts() {
        let of = |words: &[&str]| Fingerprint::default().list("words", words).finish();
        assert_eq!(of(&["a", "bc"]), of(&["a", "bc"]));
        assert_ne!(of(&["a", "bc"]), of(&["ab", "c"]));
        assert_ne!(of(&[""]), of(&[]));
    }
}
