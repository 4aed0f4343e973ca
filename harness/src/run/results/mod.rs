//! Builds and verdicts from earlier runs.
//!
//! An entry is one file, renamed into place whole and with a checksum, so runs that overlap or are
//! killed cannot spoil it. It is found by its key, and counts only while every file that went into
//! it is as it was.

mod stamp;

use std::io::Write;
use std::path::{Path, PathBuf};
use std::time::{Duration, SystemTime};

use serde::de::DeserializeOwned;
use serde::{Deserialize, Serialize};

use crate::base::digest::digest;
use crate::base::prune::{Allowance, prune};
use crate::model::Inputs;
use stamp::Stamps;
pub(crate) use stamp::with_libraries;

const ALLOWANCE: Allowance = Allowance { age: Duration::from_secs(30 * 24 * 3600), bytes: 1 << 30 };

/// Each build of the harness has its own folder, since any of its code could matter.
pub(crate) struct Results {
    /// This is `None` if nothing is to be read or written.
    folder: Option<PathBuf>,
    stamps: Stamps,
    /// A file that has changed since then may have been read before it did.
    opened: SystemTime,
}

#[derive(Serialize, Deserialize)]
struct Header<T> {
    inputs: Inputs,
    /// The digest of the inputs, and of whatever else the entry depends on.
    state: String,
    value: T,
}

/// An entry that still holds.
pub(crate) struct Found<T> {
    pub value: T,
    pub inputs: Inputs,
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
    /// `all` is the folder that has one for each build of the harness.
    pub fn open(all: Option<PathBuf>) -> Self {
        let folder = all.and_then(|all| {
            let folder = all.join(&stamp::own_identity()?[..16]);
            std::fs::create_dir_all(&folder).ok().map(|()| folder)
        });
        Self { folder, stamps: Stamps::default(), opened: SystemTime::now() }
    }

    /// Removes the entries, of any build of the harness, that have gone unused for longest.
    pub fn prune(&self) {
        let list = |folder: &Path| {
            folder
                .read_dir()
                .into_iter()
                .flatten()
                .flatten()
                .map(|entry| entry.path())
                .collect::<Vec<_>>()
        };
        let Some(own) = &self.folder else { return };
        let folders = own.parent().map(list).unwrap_or_default();
        prune(folders.iter().flat_map(|folder| list(folder)), ALLOWANCE);
        // An empty folder that is new belongs to a run that has only begun.
        prune(folders.into_iter().filter(|folder| list(folder).is_empty()), ALLOWANCE);
    }

    pub fn is_in_use(&self) -> bool {
        self.folder.is_some()
    }

    pub fn get<T: DeserializeOwned>(&self, key: &Key) -> Option<Found<T>> {
        let path = self.path(key)?;
        let bytes = std::fs::read(&path).ok()?;
        let (checksum, body) = split_line(&bytes)?;
        let (header, payload) = split_line(body).filter(|_| checksum == digest(body).as_bytes())?;
        let Header { inputs, state, value } = serde_json::from_slice(header).ok()?;
        if self.stamps.of(&inputs, &key.state)? != state {
            return None;
        }
        // Pruning goes by this time. A cache that is read-only still serves.
        let _ = std::fs::File::open(path).and_then(|file| file.set_modified(SystemTime::now()));
        Some(Found { value, inputs, payload: payload.to_vec() })
    }

    /// This does its best, as a cache that cannot be written only costs time.
    pub fn put(&self, key: &Key, inputs: Inputs, value: &impl Serialize, payload: &[u8]) {
        let write = || {
            let path = self.path(key)?;
            let state = self
                .stamps
                .of(&inputs, &key.state)
                .filter(|_| self.stamps.are_settled(&inputs, self.opened))?;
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

#[cfg(test)]
mod tests;
