//! What the fuzz targets share.

use std::path::PathBuf;
use std::sync::LazyLock;

use usdt_notes::check::{Support, check};
use usdt_notes::{ProbeFile, Stopped};

/// Writes the input to a file of this name, for the parsers that take a path.
pub fn as_file(name: &str, bytes: &[u8]) -> PathBuf {
    static FOLDER: LazyLock<tempfile::TempDir> = LazyLock::new(|| tempfile::tempdir().unwrap());
    let path = FOLDER.path().join(name);
    std::fs::write(&path, bytes).unwrap();
    path
}

/// A thread whose registers are all ones, and whose memory is a few zeros.
struct Thread;

impl Stopped for Thread {
    fn general(&mut self, _: u8) -> Option<u64> {
        Some(u64::MAX)
    }

    fn vector(&mut self, _: u8) -> Option<[u8; 16]> {
        Some([0xff; 16])
    }

    fn thread_pointer(&mut self) -> Option<u64> {
        Some(u64::MAX)
    }

    fn read(&mut self, _: u64, buffer: &mut [u8]) -> usize {
        buffer.len().min(64)
    }

    fn export(&mut self, _: &str) -> Option<u64> {
        None
    }
}

/// Does all that `list`, `check` and `trace` would with a file.
pub fn use_file(bytes: &[u8]) {
    static SUPPORT: LazyLock<Support> = LazyLock::new(Support::built_in);
    let Ok(file) = ProbeFile::parse(bytes) else { return drop(ProbeFile::salvage(bytes)) };
    for site in file.sites().flatten() {
        let slots: usize = site.parameters().iter().map(|parameter| parameter.slots).sum();
        assert_eq!(slots, site.slots().count());
        site.signature.map(|signature| signature.to_string());
        for fetch in file.fetches(&site) {
            let read = fetch.read(u64::MAX, &mut Thread);
            assert!(read.lacking.is_some() || read.bytes.len() == fetch.layout.size as usize);
        }
    }
    check(&file, &SUPPORT);
}
