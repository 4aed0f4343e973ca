//! The files that a process runs code from, according to `/proc`.

use std::ffi::OsStr;
use std::io;
use std::os::unix::ffi::OsStrExt;
use std::os::unix::fs::MetadataExt;
use std::path::{Path, PathBuf};

use usdt_notes::{FileBytes, ProbeFile, Segment};

use crate::error::{During, Error};

/// A file that a process has mapped code from.
#[derive(Debug)]
#[non_exhaustive]
pub struct LoadedFile {
    /// Its path, as the process sees it.
    pub path: PathBuf,
    /// Its contents, if they can still be had.
    pub bytes: io::Result<FileBytes>,
    /// What loading has added to its addresses.
    pub bias: Option<u64>,
}

/// The program and the libraries of a running process, which is not disturbed.
pub fn loaded_files(pid: u32) -> Result<Vec<LoadedFile>, Error> {
    let threads = threads_of(pid.cast_signed()).during(format!("read process {pid}"))?;
    // The main thread's list is empty if it has ended before the others.
    let mut all = threads.into_iter().map(Maps::read);
    let maps = all.find(|maps| !maps.as_ref().is_ok_and(|maps| maps.mappings.is_empty()));
    let Some(maps) = maps.transpose().during(format!("read process {pid}"))? else {
        return Ok(Vec::new());
    };
    let mut files: Vec<LoadedFile> = Vec::new();
    for mapping in maps.code() {
        let bytes = maps.open(mapping);
        let file = bytes.as_ref().ok().and_then(|bytes| ProbeFile::parse(bytes).ok());
        let bias = file.and_then(|file| mapping.bias(file.segments()));
        let is_known = files.iter().any(|known| known.path == mapping.path && known.bias == bias);
        // Compilers at run time map their code from files that were never on a disk.
        if !is_known && (bytes.is_ok() || !mapping.is_memory_file()) {
            files.push(LoadedFile { path: mapping.path.clone(), bytes, bias });
        }
    }
    Ok(files)
}

pub(crate) fn threads_of(pid: i32) -> io::Result<Vec<i32>> {
    let threads =
        std::fs::read_dir(format!("/proc/{pid}/task")).map_err(|error| match error.kind() {
            io::ErrorKind::NotFound => io::Error::from_raw_os_error(libc::ESRCH),
            _ => error,
        })?;
    Ok(threads.flatten().filter_map(|entry| entry.file_name().to_str()?.parse().ok()).collect())
}

/// The private mappings of files in one process. Writing to a shared one would change the file.
pub(crate) struct Maps {
    tid: i32,
    mappings: Vec<Mapping>,
}

pub(crate) struct Mapping {
    start: u64,
    end: u64,
    offset: u64,
    is_writable: bool,
    is_executable: bool,
    pub file: FileId,
    pub path: PathBuf,
}

/// A device and an inode.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub(crate) struct FileId(String, u64);

impl Maps {
    pub fn read(tid: i32) -> io::Result<Self> {
        let text = std::fs::read(format!("/proc/{tid}/maps"))?;
        Ok(Self {
            tid,
            mappings: text.split(|&byte| byte == b'\n').filter_map(Mapping::parse).collect(),
        })
    }

    pub fn code(&self) -> impl Iterator<Item = &Mapping> {
        self.mappings.iter().filter(|mapping| mapping.is_executable)
    }

    /// Whether the loader has put `segment` in place. It maps a file whole at first, and then lays
    /// each segment over that, which would undo anything written before.
    pub fn has(&self, file: &FileId, segment: &Segment, bias: u64) -> bool {
        let last = segment.file_size.saturating_sub(1);
        let (address, offset) = (bias.wrapping_add(segment.address) + last, segment.offset + last);
        self.mappings.iter().any(|mapping| {
            (mapping.start..mapping.end).contains(&address)
                && mapping.file == *file
                && mapping.offset + (address - mapping.start) == offset
                && mapping.is_writable >= segment.is_writable
        })
    }

    /// The very file that is mapped, even if it is in a container or has been replaced.
    pub fn open(&self, mapping: &Mapping) -> io::Result<FileBytes> {
        let process = PathBuf::from(format!("/proc/{}", self.tid));
        let exact = process.join(format!("map_files/{:x}-{:x}", mapping.start, mapping.end));
        let inside =
            process.join("root").join(mapping.path.strip_prefix("/").unwrap_or(&mapping.path));
        let is_same = |path: &&Path| path.metadata().is_ok_and(|file| file.ino() == mapping.file.1);
        let is_named = |link: &&Path| link.read_link().is_ok_and(|target| target == mapping.path);
        let (program, is_deleted) = (process.join("exe"), mapping.path_ends_with(" (deleted)"));
        // The first needs privileges. Stacked file systems may show another inode than `maps` does.
        let candidates = [
            Some(&*exact),
            Some(&*program).filter(is_named),
            Some(&*inside).filter(is_same),
            Some(&*mapping.path).filter(is_same),
            Some(&*inside).filter(|_| !is_deleted),
        ];
        let mut opened = candidates.into_iter().flatten().map(FileBytes::open);
        opened.find(Result::is_ok).unwrap_or_else(|| match is_deleted {
            true => Err(io::Error::other(
                "it has been replaced since it was loaded; only root can read it",
            )),
            false => FileBytes::open(&inside),
        })
    }
}

impl Mapping {
    fn parse(line: &[u8]) -> Option<Self> {
        let mut fields = line.splitn(6, |&byte| byte == b' ');
        let mut field = || std::str::from_utf8(fields.next()?).ok();
        let hex = |text| u64::from_str_radix(text, 16).ok();
        let ((start, end), rights) = (field()?.split_once('-')?, field()?);
        let (offset, file) = (hex(field()?)?, FileId(field()?.to_owned(), field()?.parse().ok()?));
        let path = PathBuf::from(OsStr::from_bytes(fields.next()?.trim_ascii_start()));
        (file.1 != 0 && rights.ends_with('p')).then_some(Self {
            start: hex(start)?,
            end: hex(end)?,
            offset,
            is_writable: rights.contains('w'),
            is_executable: rights.contains('x'),
            file,
            path,
        })
    }

    fn path_ends_with(&self, suffix: &str) -> bool {
        self.path.as_os_str().as_bytes().ends_with(suffix.as_bytes())
    }

    pub fn is_memory_file(&self) -> bool {
        self.path.as_os_str().as_bytes().starts_with(b"/memfd:")
    }

    /// What loading has added to the addresses of a file with these segments.
    pub fn bias(&self, segments: &[Segment]) -> Option<u64> {
        let end = self.offset + (self.end - self.start);
        let segment = segments.iter().find(|segment| {
            let overlaps = segment.offset < end && self.offset < segment.offset + segment.file_size;
            segment.is_executable && overlaps
        })?;
        Some(
            self.start
                .wrapping_sub(self.offset)
                .wrapping_sub(segment.address.wrapping_sub(segment.offset)),
        )
    }
}
