//! The memory of a traced thread.
//!
//! It is reached by the thread's id, which needs neither `/proc` nor a descriptor, and which cannot
//! name a stranger while we trace it. But without root that ends once the process is undumpable, as
//! after it has changed its user. So its file in `/proc` is also kept open, while there is room.

use std::io;
use std::os::unix::fs::{FileExt, MetadataExt};
use std::rc::Rc;

use crate::system::memory::{Memory, MemoryFile, Patchable};
use crate::system::{procfs, syscalls};

const WORD: usize = size_of::<usize>();

/// Opens the files, and leaves most descriptors for other uses.
pub(super) struct MemoryFiles {
    /// That of the `/proc` which shows our own namespace.
    device: u64,
    /// Each open file has a reference to it.
    counter: Rc<()>,
}

pub(super) struct HeldFile {
    file: MemoryFile,
    _counted: Rc<()>,
}

impl MemoryFiles {
    pub fn new() -> io::Result<Self> {
        Ok(Self { device: procfs::own_device()?, counter: Rc::default() })
    }

    pub fn open(&self, tid: i32) -> Option<Rc<HeldFile>> {
        // SAFETY: it takes only a number.
        let limit = unsafe { libc::sysconf(libc::_SC_OPEN_MAX) } as usize;
        if Rc::strong_count(&self.counter) > limit / 4 {
            return None;
        }
        let file = MemoryFile::open(&procfs::folder(tid)).ok()?;
        let is_ours = file.0.metadata().ok()?.dev() == self.device;
        is_ours.then(|| Rc::new(HeldFile { file, _counted: self.counter.clone() }))
    }
}

#[derive(Clone, Copy)]
pub(super) struct TraceeMemory<'a> {
    pub tid: i32,
    file: Option<&'a MemoryFile>,
}

impl<'a> TraceeMemory<'a> {
    pub fn new(tid: i32, held: &'a Option<Rc<HeldFile>>) -> Self {
        Self { tid, file: held.as_deref().map(|held| &held.file) }
    }

    /// Whether the kernel lets us read any of it.
    pub fn is_open(&mut self, mapped_address: u64) -> bool {
        !self.read_mapped(mapped_address, &mut [0]).is_err_and(|error| !syscalls::is_gone(&error))
    }

    /// Reads a word at a time, and returns how far it came and what stopped it.
    fn read_words(&self, address: u64, buffer: &mut [u8]) -> (usize, io::Result<()>) {
        let mut done = 0;
        while done < buffer.len() {
            let next = address.wrapping_add(done as u64);
            let within = next as usize % WORD;
            let word = match syscalls::read_word(self.tid, next - within as u64) {
                Ok(word) => word.to_ne_bytes(),
                Err(error) => return (done, Err(error)),
            };
            let count = (WORD - within).min(buffer.len() - done);
            buffer[done..done + count].copy_from_slice(&word[within..within + count]);
            done += count;
        }
        (done, Ok(()))
    }

    fn or_through_file(&self, error: io::Error, address: u64, bytes: &[u8]) -> io::Result<()> {
        self.file.and_then(|file| file.0.write_all_at(bytes, address).ok()).ok_or(error)
    }
}

impl Memory for TraceeMemory<'_> {
    fn read(&mut self, address: u64, buffer: &mut [u8]) -> usize {
        syscalls::copy_from(self.tid, address, buffer).unwrap_or_else(|_| match self.file {
            Some(file) => file.0.read_at(buffer, address).unwrap_or(0),
            None => self.read_words(address, buffer).0,
        })
    }
}

impl Patchable for TraceeMemory<'_> {
    fn read_mapped(&mut self, address: u64, buffer: &mut [u8]) -> io::Result<bool> {
        let refusal = match syscalls::copy_from(self.tid, address, buffer) {
            Ok(count) if count == buffer.len() => return Ok(true),
            result => result.err().filter(|error| error.raw_os_error() != Some(libc::EFAULT)),
        };
        // Code may be mapped without the right to read it. These two ways get past that.
        match (self.read_words(address, buffer).1, self.file) {
            (Ok(()), _) => Ok(true),
            (Err(_), Some(file)) => file.read_mapped(address, buffer),
            (Err(error), None) if syscalls::is_gone(&error) => Err(error),
            (Err(_), None) => refusal.map_or(Ok(false), Err),
        }
    }

    fn write_code(&mut self, address: u64, bytes: &[u8]) -> io::Result<()> {
        let within = address as usize % WORD;
        let start = address - within as u64;
        let patch = |word: usize| {
            let mut word = word.to_ne_bytes();
            word[within..within + bytes.len()].copy_from_slice(bytes);
            syscalls::write_word(self.tid, start, usize::from_ne_bytes(word))
        };
        let written = syscalls::read_word(self.tid, start).and_then(patch);
        written.or_else(|error| self.or_through_file(error, address, bytes))
    }

    fn write_data(&mut self, address: u64, bytes: &[u8]) -> io::Result<()> {
        syscalls::copy_to(self.tid, address, bytes)
            .or_else(|error| self.or_through_file(error, address, bytes))
    }
}
