//! The folder in which a run works. One with a failure stays, until a later run prunes it.

use std::fs::File;
use std::path::Path;
use std::time::Duration;

use tempfile::TempDir;

use crate::base::error::{At, Result};
use crate::base::prune::{Allowance, prune};
use crate::base::system;

const PREFIX: &str = "usdt-test-";
/// `usdt test --random` keeps its cases in such a folder after a failure.
const CASES_PREFIX: &str = "usdt-cases-";
const FOR_FAILURES: Allowance =
    Allowance { age: Duration::from_secs(7 * 24 * 3600), bytes: 1 << 30 };

pub(super) struct Scratch {
    folder: TempDir,
    /// This tells other runs that the folder is in use.
    _lock: File,
}

impl Scratch {
    pub fn new() -> Result<Self> {
        let temp = std::path::absolute(std::env::temp_dir()).unwrap_or("/tmp".into());
        prune_in(&temp);
        let folder = tempfile::Builder::new().prefix(PREFIX).tempdir_in(&temp).at(temp)?;
        let lock = File::open(folder.path()).at(folder.path())?;
        // Where the file system has no locks, no other run can take the folder for unused either.
        let _ = lock.lock_shared();
        Ok(Self { folder, _lock: lock })
    }

    pub fn path(&self) -> &Path {
        self.folder.path()
    }

    pub fn keep(&mut self) {
        self.folder.disable_cleanup(true);
    }
}

/// Prunes only this user's folders that have a name such as ours, and that no run is using.
fn prune_in(temp: &Path) {
    const RANDOM_LETTERS: usize = 6;
    let named = |prefix: &'static str| {
        let entries = temp.read_dir().into_iter().flatten().flatten();
        let is_ours = move |entry: &std::fs::DirEntry| {
            let name = entry.file_name();
            let rest = name.to_str().and_then(|name| name.strip_prefix(prefix));
            rest.is_some_and(|rest| rest.len() == RANDOM_LETTERS)
                && entry.metadata().is_ok_and(|one| one.is_dir() && is_owned_by_us(&one))
        };
        entries.filter(is_ours).map(|entry| entry.path())
    };
    // A run writes the header after it has taken the lock.
    let is_left_over = |folder: &std::path::PathBuf| {
        folder.join("support/include/usdt.h").exists()
            && File::open(folder).is_ok_and(|folder| folder.try_lock().is_ok())
    };
    prune(named(PREFIX).filter(is_left_over), FOR_FAILURES);
    // These have no lock, so only their age shows that they are not in use.
    prune(named(CASES_PREFIX), Allowance { bytes: u64::MAX, ..FOR_FAILURES });
}

fn is_owned_by_us(file: &std::fs::Metadata) -> bool {
    system::inode(file).is_some_and(|inode| Some(inode.owner) == system::user_id())
}
