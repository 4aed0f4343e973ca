//! The user's cache folder.

use std::fs::{self, File};
use std::path::{Path, PathBuf};

use sha2::{Digest, Sha256};

use crate::error::{At, Error, Result, write_file};

/// Where downloads are kept: `$USDT_CACHE`, or `usdt-kit` in `$XDG_CACHE_HOME` or `~/.cache`.
#[derive(Clone, Debug)]
pub struct Cache {
    folder: PathBuf,
}

/// A folder in the cache, which counts only once it has been filled.
pub(crate) struct Entry {
    pub name: String,
    pub folder: PathBuf,
}

impl Cache {
    /// Finds the folder without creating it.
    pub fn locate() -> Result<Self> {
        let variable =
            |name| std::env::var_os(name).filter(|value| !value.is_empty()).map(PathBuf::from);
        let shared =
            variable("XDG_CACHE_HOME").or_else(|| Some(std::env::home_dir()?.join(".cache")));
        let folder = variable("USDT_CACHE")
            .or_else(|| Some(shared?.join("usdt-kit")))
            .ok_or_else(|| Error::Other("there is no home folder; set USDT_CACHE".to_owned()))?;
        let folder = std::path::absolute(&folder).at(folder)?;
        // The dynamic loader's search path cannot escape these, nor apt's configuration a quote.
        if folder.to_str().is_none_or(|text| text.contains([':', ';', '"', '\n'])) {
            return Err(Error::Other(format!(
                "the cache folder {folder:?} must be UTF-8 without `:`, `;` or `\"`; set USDT_CACHE to another"
            )));
        }
        Ok(Self { folder })
    }

    /// The folder.
    pub fn folder(&self) -> &Path {
        &self.folder
    }

    /// `recipe` is all that determines the contents, so that a new release never takes an old
    /// entry for its own.
    pub(crate) fn entry(&self, label: &str, recipe: impl AsRef<[u8]>) -> Entry {
        let hash: String =
            Sha256::digest(recipe)[..4].iter().map(|byte| format!("{byte:02x}")).collect();
        let name = format!("{label}-{hash}");
        Entry { folder: self.folder.join(&name), name }
    }

    /// A folder that holds `files`, given by relative path and contents.
    pub fn unpack(&self, label: &str, files: &[(&str, &[u8])]) -> Result<PathBuf> {
        let entry = self.entry(label, format!("{files:?}"));
        entry.fill(|folder| {
            files.iter().try_for_each(|(path, contents)| write_file(&folder.join(path), contents))
        })?;
        Ok(entry.folder)
    }
}

impl Entry {
    fn beside(&self, suffix: &str) -> PathBuf {
        self.folder.with_file_name(format!("{}.{suffix}", self.name))
    }

    pub fn is_filled(&self) -> bool {
        self.beside("filled").exists() && self.folder.exists()
    }

    /// Has `fill` create the folder, unless that is done. It works in place, as conda writes the
    /// path into what it installs; a mark beside the folder says that it finished.
    pub fn fill(&self, fill: impl FnOnce(&Path) -> Result<()>) -> Result<()> {
        if self.is_filled() {
            return Ok(());
        }
        let (lock, mark) = (self.beside("lock"), self.beside("filled"));
        write_file(&lock, "")?;
        let guard = File::open(&lock).at(&lock)?;
        guard.lock().at(&lock)?;
        if self.is_filled() {
            return Ok(());
        }
        let _ = fs::remove_file(&mark);
        if self.folder.exists() {
            fs::remove_dir_all(&self.folder).at(&self.folder)?;
        }
        fill(&self.folder).inspect_err(|_| drop(fs::remove_dir_all(&self.folder)))?;
        write_file(&mark, "")
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn what_a_killed_download_left_is_replaced_and_then_kept() {
        let folder = tempfile::tempdir().unwrap();
        let entry = Cache { folder: folder.path().to_owned() }.entry("tool", "recipe");
        write_file(&entry.folder.join("half"), "").unwrap();
        assert!(!entry.is_filled());

        assert!(entry.fill(|_| Err(Error::Interrupted)).is_err());
        assert!(!entry.is_filled());

        entry.fill(|folder| write_file(&folder.join("whole"), "")).unwrap();
        entry.fill(|_| panic!("filled twice")).unwrap();
        assert!(entry.folder.join("whole").exists() && !entry.folder.join("half").exists());
    }
}
