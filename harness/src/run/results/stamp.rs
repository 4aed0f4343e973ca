//! Tells whether files are as they were.

use std::collections::{BTreeSet, HashSet};
use std::ffi::OsString;
use std::fs::Metadata;
use std::path::{Path, PathBuf};
use std::time::SystemTime;

use crate::base::digest::{Fingerprint, digest};
use crate::base::process::Command;
use crate::base::sync::Memo;
use crate::base::system;
use crate::model::{Inputs, Search};

/// Larger files are compilers and libraries, and are known by their inode, size and times: to read
/// them would take longer than a run with nothing to do.
const LARGEST_READ: u64 = 1 << 20;

/// What has been seen of files and folders. Each is looked at once in a run.
#[derive(Default)]
pub(super) struct Stamps {
    files: Memo<OsString, Option<String>>,
    listings: Memo<String, HashSet<OsString>>,
    finds: Memo<Search, Vec<PathBuf>>,
}

impl Stamps {
    /// A digest of `inputs` as they are now and of `more`, or `None` if a file cannot be read.
    pub fn of(&self, inputs: &Inputs, more: &str) -> Option<String> {
        let mut all = Fingerprint::default().field("more", more);
        for path in &inputs.files {
            all = all.field("file", self.files.get(path.into(), || stamp(path)).as_deref()?);
        }
        for search in &inputs.searches {
            all = all.list("found", self.found_by(search).iter());
        }
        Some(all.finish())
    }

    /// Whether none of `inputs` has changed or appeared after `time`.
    pub fn are_settled(&self, inputs: &Inputs, time: SystemTime) -> bool {
        let is_settled = |path: &PathBuf| {
            let inode = path.metadata().ok().and_then(|file| system::inode(&file));
            inode.is_some_and(|inode| inode.changed <= time)
        };
        inputs.files.iter().all(is_settled)
            && inputs.searches.iter().all(|search| self.found_by(search).iter().all(is_settled))
    }

    /// Every file that the search could find now.
    fn found_by(&self, search: &Search) -> std::sync::Arc<Vec<PathBuf>> {
        let in_folder = |folder: &String| {
            let list = || {
                Path::new(folder)
                    .read_dir()
                    .into_iter()
                    .flatten()
                    .flatten()
                    .map(|one| one.file_name())
            };
            let listing = self.listings.get(folder.clone(), || list().collect());
            // The listing rules out most names without a system call for each.
            let may_exist = |name: &&String| {
                let first = name.split('/').next().unwrap_or_default();
                matches!(first, "" | "." | "..") || listing.contains(std::ffi::OsStr::new(first))
            };
            let paths =
                search.names.iter().filter(may_exist).map(|name| Path::new(folder).join(name));
            paths.filter(|path| path.is_file()).collect::<Vec<_>>()
        };
        self.finds.get(search.clone(), || search.folders.iter().flat_map(in_folder).collect())
    }
}

/// A pipe or a device has none, as it may give something else each time.
fn stamp(path: &Path) -> Option<String> {
    let file = path.metadata().ok().filter(Metadata::is_file)?;
    if file.len() <= LARGEST_READ {
        return std::fs::read(path).ok().map(digest);
    }
    let inode = system::inode(&file)?;
    let times = [file.modified().ok()?, inode.changed];
    let stamp = Fingerprint::default()
        .field("inode", inode.number.to_string())
        .field("size", file.len().to_string())
        .list("times", times.map(|time| format!("{time:?}")));
    Some(stamp.finish())
}

/// What stands for all the code of this program.
pub(super) fn own_identity() -> Option<String> {
    stamp(Path::new("/proc/self/exe"))
}

/// The programs, each with the shared libraries that it loads.
pub(crate) fn with_libraries(programs: impl IntoIterator<Item = PathBuf>) -> BTreeSet<PathBuf> {
    let mut files: BTreeSet<_> = programs.into_iter().filter(|program| program.is_file()).collect();
    // It fails if any is a script or a static program, and still lists the others.
    let listed =
        Command::new("ldd").args(&files).run(Command::QUERY_DEADLINE, |expression| expression);
    let listed = listed.map(|finished| finished.stdout).unwrap_or_default();
    let libraries =
        listed.lines().filter_map(|line| line.split_once(" => ")?.1.rsplit_once(" (0x"));
    files.extend(libraries.map(|(path, _)| PathBuf::from(path)));
    files
}
