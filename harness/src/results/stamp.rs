//! Tells whether a file is as it was.

use std::collections::BTreeSet;
use std::os::unix::fs::MetadataExt;
use std::path::{Path, PathBuf};
use std::sync::LazyLock;

use sha2::{Digest, Sha256};

use crate::case::Language;
use crate::process::Command;
use crate::sync::Memo;

/// Larger files are compilers and libraries, and are known by their inode, size and times: to read
/// them would take longer than a run with nothing to do.
const LARGEST_READ: u64 = 1 << 20;

/// The time, in seconds and nanoseconds, before any case was read.
pub(crate) static STARTED: LazyLock<(i64, i64)> = LazyLock::new(|| {
    let now = std::time::UNIX_EPOCH.elapsed().unwrap_or_default();
    (now.as_secs().cast_signed(), now.subsec_nanos().into())
});

pub(crate) fn digest(bytes: impl AsRef<[u8]>) -> String {
    format!("{:x}", Sha256::digest(bytes))
}

/// Each file's stamp, taken once in a run.
#[derive(Default)]
pub(super) struct Stamps(Memo<std::ffi::OsString, Option<String>>);

impl Stamps {
    /// `None` if one of them cannot be read.
    pub fn of_all(&self, more: &str, paths: &BTreeSet<PathBuf>) -> Option<String> {
        let mut all = more.to_owned();
        for path in paths {
            all += self.0.get(path.into(), || stamp(path)).as_deref()?;
        }
        Some(digest(all))
    }
}

/// A folder counts by where it is and by the names in it, as a new header could hide another. Cases cannot.
fn stamp(path: &Path) -> Option<String> {
    let file = path.metadata().ok()?;
    Some(if file.is_dir() {
        let names = path.read_dir().ok()?.flatten().map(|entry| PathBuf::from(entry.file_name()));
        let is_header = |name: &PathBuf| {
            Language::of(name).is_none()
                && name
                    .extension()
                    .is_some_and(|end| end.as_encoded_bytes().starts_with(b"h") && end != "html")
        };
        digest(format!(
            "{:?}",
            (path.canonicalize().ok()?, names.filter(is_header).collect::<BTreeSet<_>>())
        ))
    } else if file.is_file() && file.len() <= LARGEST_READ {
        digest(std::fs::read(path).ok()?)
    } else {
        let times = (file.mtime(), file.mtime_nsec(), file.ctime(), file.ctime_nsec());
        digest(format!("{:?}", (file.ino(), file.len(), times)))
    })
}

/// Whether no file has changed since this process began. One that has may have been read before.
pub(super) fn are_settled(paths: &BTreeSet<PathBuf>) -> bool {
    let is_settled = |path: &PathBuf| {
        path.metadata()
            .is_ok_and(|file| file.is_dir() || (file.ctime(), file.ctime_nsec()) <= *STARTED)
    };
    paths.iter().all(is_settled)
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
