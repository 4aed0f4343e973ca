//! Builds and verdicts from earlier runs.
//!
//! An entry is one file, renamed into place whole and with a checksum, so runs that overlap or are
//! killed cannot spoil it. It is found by its key, and counts only while every file that went into
//! it is as it was.

mod stamp;

use std::collections::BTreeSet;
use std::io::Write;
use std::path::{Path, PathBuf};
use std::time::SystemTime;

use serde::de::DeserializeOwned;
use serde::{Deserialize, Serialize};

use crate::base::digest::digest;
use crate::host::Cache;
use stamp::Stamps;
pub(crate) use stamp::with_libraries;

/// Each build of the harness has its own folder, since any of its code could matter.
const FOLDERS_KEPT: usize = 3;

pub(crate) struct Results {
    /// This is `None` if nothing is to be read or written.
    folder: Option<PathBuf>,
    stamps: Stamps,
    /// A file that has changed since then may have been read before it did.
    opened: SystemTime,
}

#[derive(Serialize, Deserialize)]
struct Header<T> {
    inputs: BTreeSet<PathBuf>,
    /// The digest of the inputs, and of whatever else the entry depends on.
    state: String,
    value: T,
}

/// An entry that still holds.
pub(crate) struct Found<T> {
    pub value: T,
    pub inputs: BTreeSet<PathBuf>,
    pub payload: Vec<u8>,
}

/// `place` says which entry, and `state` what it must have been made from, besides files. Only the
/// latest state of a place is kept, which bounds the cache.
#[derive(Clone)]
pub(crate) struct Key {
    pub place: String,
    pub state: String,
}

impl Results {
    pub fn open(cache: Option<&Cache>) -> Self {
        let folder = cache.and_then(|cache| {
            let all = cache.folder().join("results");
            let folder = all.join(&stamp::own_identity()?[..16]);
            std::fs::create_dir_all(&folder).ok()?;
            std::fs::File::open(&folder).ok()?.set_modified(SystemTime::now()).ok()?;
            remove_oldest(&all);
            Some(folder)
        });
        Self { folder, stamps: Stamps::default(), opened: SystemTime::now() }
    }

    pub fn is_in_use(&self) -> bool {
        self.folder.is_some()
    }

    pub fn get<T: DeserializeOwned>(&self, key: &Key) -> Option<Found<T>> {
        let bytes = std::fs::read(self.path(key)?).ok()?;
        let (checksum, body) = split_line(&bytes)?;
        let (header, payload) = split_line(body).filter(|_| checksum == digest(body).as_bytes())?;
        let Header { inputs, state, value } = serde_json::from_slice(header).ok()?;
        (Some(state) == self.stamps.of_all(&key.state, &inputs)).then(|| Found {
            value,
            inputs,
            payload: payload.to_vec(),
        })
    }

    /// Does its best: a cache that cannot be written only costs time.
    pub fn put(
        &self,
        key: &Key,
        inputs: BTreeSet<PathBuf>,
        value: &impl Serialize,
        payload: &[u8],
    ) {
        let write = || {
            let path = self.path(key)?;
            let state = self
                .stamps
                .of_all(&key.state, &inputs)
                .filter(|_| stamp::are_settled(&inputs, self.opened))?;
            let header = serde_json::to_vec(&Header { inputs, state, value }).ok()?;
            let body = [&header, &b"\n"[..], payload].concat();
            let mut file = tempfile::NamedTempFile::new_in(path.parent()?).ok()?;
            file.write_all(&[digest(&body).as_bytes(), b"\n", &body].concat()).ok()?;
            file.persist(path).ok()
        };
        write();
    }

    fn path(&self, key: &Key) -> Option<PathBuf> {
        Some(self.folder.as_ref()?.join(&digest(&key.place)[..32]))
    }
}

fn split_line(bytes: &[u8]) -> Option<(&[u8], &[u8])> {
    let end = bytes.iter().position(|&byte| byte == b'\n')?;
    Some((&bytes[..end], &bytes[end + 1..]))
}

fn remove_oldest(all: &Path) {
    let folders = all.read_dir().into_iter().flatten().flatten();
    let mut dated: Vec<_> = folders
        .filter_map(|one| Some((one.metadata().ok()?.modified().ok()?, one.path())))
        .collect();
    dated.sort();
    for (_, folder) in dated.into_iter().rev().skip(FOLDERS_KEPT) {
        let _ = std::fs::remove_dir_all(folder);
    }
}
