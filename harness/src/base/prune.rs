//! Removes what is old, or takes too much room.

use std::path::{Path, PathBuf};
use std::time::Duration;

use walkdir::WalkDir;

use crate::base::system;

#[derive(Clone, Copy)]
pub(crate) struct Allowance {
    pub age: Duration,
    /// The room for all together.
    pub bytes: u64,
}

/// Keeps the most recently modified of these files and folders, as far as `allowance` goes. One
/// that cannot be removed only takes room, and is tried again next time.
pub(crate) fn prune(paths: impl IntoIterator<Item = PathBuf>, allowance: Allowance) {
    let dated = |path: PathBuf| {
        let file = path.symlink_metadata().ok()?;
        Some((file.modified().ok()?.elapsed().unwrap_or_default(), path, file))
    };
    let mut all: Vec<_> = paths.into_iter().filter_map(dated).collect();
    all.sort_by_key(|(age, ..)| *age);
    let mut total = 0;
    for (age, path, file) in all {
        total += if file.is_dir() { room_of(&path) } else { file.len() };
        if age > allowance.age || total > allowance.bytes {
            let _ = if file.is_dir() {
                std::fs::remove_dir_all(path)
            } else {
                std::fs::remove_file(path)
            };
        }
    }
}

/// A sparse file counts for the blocks that it has.
fn room_of(folder: &Path) -> u64 {
    let files = WalkDir::new(folder).into_iter().flatten().flat_map(|entry| entry.metadata());
    files.map(|file| system::inode(&file).map_or(file.len(), |inode| inode.room)).sum()
}

#[cfg(test)]
mod tests {
    use std::time::SystemTime;

    use super::*;

    fn survivors(allowance: Allowance) -> Vec<u64> {
        let folder = tempfile::tempdir().unwrap();
        let path = |hours: u64| folder.path().join(hours.to_string());
        for hours in [3, 1, 2] {
            let file = std::fs::File::create(path(hours)).unwrap();
            file.set_len(100).unwrap();
            file.set_modified(SystemTime::now() - Duration::from_secs(hours * 3600)).unwrap();
        }
        prune([3, 1, 2].map(path), allowance);
        [1, 2, 3].into_iter().filter(|&hours| path(hours).exists()).collect()
    }

    #[test]
    fn the_oldest_go_first_for_age_and_for_room() {
        let minutes = |count: u64| Duration::from_secs(count * 60);
        assert_eq!(survivors(Allowance { age: minutes(999), bytes: 300 }), [1, 2, 3]);
        assert_eq!(survivors(Allowance { age: minutes(999), bytes: 299 }), [1, 2]);
        assert_eq!(survivors(Allowance { age: minutes(90), bytes: 300 }), [1]);
    }
}
