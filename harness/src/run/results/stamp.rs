//! Tells whether a file is as it was.

use std::collections::BTreeSet;
use std::os::unix::fs::MetadataExt;
use std::path::{Path, PathBuf};
use std::time::SystemTime;

use crate::base::digest::{Fingerprint, digest};
use crate::base::process::Command;
use crate::base::sync::Memo;
use crate::case::Language;

/// Larger files are compilers and libraries, and are known by their inode, size and times: to read
/// them would take longer than a run with nothing to do.
const LARGEST_READ: u64 = 1 << 20;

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

/// A folder counts by where it is and by the names in it, as a new header could hide another.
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
        let place = Fingerprint::default().field("path", path.canonicalize().ok()?);
        place.list("headers", names.filter(is_header).collect::<BTreeSet<_>>()).finish()
    } else if file.is_file() && file.len() <= LARGEST_READ {
        digest(std::fs::read(path).ok()?)
    } else {
        let times = [file.mtime(), file.mtime_nsec(), file.ctime(), file.ctime_nsec()];
        Fingerprint::default()
            .field("inode", file.ino().to_string())
            .field("size", file.len().to_string())
            .list("times", times.map(|time| time.to_string()))
            .finish()
    })
}

/// Whether no file has changed after `time`.
pub(super) fn are_settled(paths: &BTreeSet<PathBuf>, time: SystemTime) -> bool {
    let time = time.duration_since(SystemTime::UNIX_EPOCH).unwrap_or_default();
    let time = (time.as_secs().cast_signed(), time.subsec_nanos().into());
    let is_settled = |path: &PathBuf| {
        path.metadata().is_ok_and(|file| file.is_dir() || (file.ctime(), file.ctime_nsec()) <= time)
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
