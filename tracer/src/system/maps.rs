//! A process's mappings of files, and the way to each file.

use std::ffi::OsStr;
use std::fs::File;
use std::io::{self, BufRead, BufReader};
use std::os::unix::ffi::OsStrExt;
use std::os::unix::fs::MetadataExt;
use std::path::{Path, PathBuf};

use usdt_notes::Segment;

/// The private mappings of files in one process. Writing to a shared one would change the file.
pub(crate) struct Maps {
    /// The folder in `/proc` of one of its threads.
    folder: PathBuf,
    /// In the order of their addresses.
    mappings: Vec<Mapping>,
}

pub(crate) struct Mapping {
    pub start: u64,
    end: u64,
    offset: u64,
    is_private: bool,
    is_writable: bool,
    is_executable: bool,
    /// Whether it starts a file whose code has been moved to anonymous memory, as for huge pages.
    precedes_moved_code: bool,
    pub file: FileId,
    pub path: PathBuf,
}

/// A device and an inode. Once the file is unmapped, another can come by the same.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub(crate) struct FileId {
    device: String,
    inode: u64,
}

impl Maps {
    pub fn read(folder: PathBuf) -> io::Result<Self> {
        Self::read_through(folder, u64::MAX)
    }

    /// The mappings of just the files that hold `addresses`, or `None` if one is in no file. New
    /// files are mapped below the old ones, so this reads little however many there are.
    pub fn read_holders(folder: PathBuf, addresses: &[u64]) -> io::Result<Option<Self>> {
        let mut maps = Self::read_through(folder, addresses.iter().copied().max().unwrap_or(0))?;
        let holders = addresses.iter().map(|&address| Some(maps.at(address)?.file.clone()));
        let Some(files) = holders.collect::<Option<std::collections::HashSet<_>>>() else {
            return Ok(None);
        };
        maps.mappings.retain(|mapping| files.contains(&mapping.file));
        Ok(Some(maps))
    }

    /// Reads to the end of the file that holds `last`.
    fn read_through(folder: PathBuf, last: u64) -> io::Result<Self> {
        let mut mappings: Vec<Mapping> = Vec::new();
        for line in BufReader::new(File::open(folder.join("maps"))?).split(b'\n') {
            let Some(mapping) = Mapping::parse(&line?) else { continue };
            let previous = mappings.last_mut();
            if mapping.file.inode == 0 {
                if let Some(previous) = previous.filter(|one| one.end == mapping.start) {
                    previous.precedes_moved_code = mapping.is_executable && previous.offset == 0;
                }
            } else if mapping.start > last && previous.is_none_or(|one| one.file != mapping.file) {
                break;
            } else if mapping.is_private {
                mappings.push(mapping);
            }
        }
        Ok(Self { folder, mappings })
    }

    /// The mappings that stand for a file's code.
    pub fn code(&self) -> impl Iterator<Item = &Mapping> {
        self.mappings.iter().filter(|mapping| mapping.is_executable || mapping.precedes_moved_code)
    }

    fn at(&self, address: u64) -> Option<&Mapping> {
        let index = self.mappings.partition_point(|mapping| mapping.end <= address);
        self.mappings.get(index).filter(|mapping| mapping.start <= address)
    }

    /// Whether the loader has put `segment` in place. It maps a file whole at first, and then lays
    /// each segment over that, which would undo anything written before.
    pub fn has(&self, file: &FileId, segment: &Segment, bias: u64) -> bool {
        let last = segment.file_size.saturating_sub(1);
        let (address, offset) = (bias.wrapping_add(segment.address) + last, segment.offset + last);
        self.at(address).is_some_and(|mapping| {
            mapping.file == *file
                && mapping.offset + (address - mapping.start) == offset
                && mapping.is_writable >= segment.is_writable
        })
    }

    /// Whether a file that cannot be opened is worth a warning. Compilers at run time map their code
    /// from files that were never on a disk, and unlike a library such a file has no data.
    pub fn is_library(&self, code: &Mapping) -> bool {
        let is_data = |mapping: &Mapping| mapping.file == code.file && !mapping.is_executable;
        code.is_executable && (!code.is_memory_file() || self.mappings.iter().any(is_data))
    }

    /// Opens the very file that is mapped, even if it is in a container or has been replaced.
    pub fn open<T>(&self, mapping: &Mapping, open: fn(&Path) -> io::Result<T>) -> io::Result<T> {
        let exact = self.folder.join(format!("map_files/{:x}-{:x}", mapping.start, mapping.end));
        let inside =
            self.folder.join("root").join(mapping.path.strip_prefix("/").unwrap_or(&mapping.path));
        let is_same =
            |path: &&Path| path.metadata().is_ok_and(|file| file.ino() == mapping.file.inode);
        let is_named = |link: &&Path| link.read_link().is_ok_and(|target| target == mapping.path);
        let (program, is_deleted) = (self.folder.join("exe"), mapping.is_deleted());
        // The first needs privileges. Stacked file systems may show another inode than `maps` does.
        let candidates = std::iter::once(&*exact)
            .chain([&*program].into_iter().filter(is_named))
            .chain([&*inside, &*mapping.path].into_iter().filter(is_same));
        if let Some(file) = candidates.filter_map(|path| open(path).ok()).next() {
            return Ok(file);
        }
        if !is_deleted {
            return open(&inside);
        }
        // A file without a name, such as a memfd, can be had for as long as the process holds it.
        let descriptors = self.folder.join("fd").read_dir().into_iter().flatten().flatten();
        let mut links = descriptors.map(|entry| entry.path());
        match links.find(|link| is_named(&&**link) && is_same(&&**link)) {
            Some(link) => open(&link),
            None if mapping.is_memory_file() => {
                Err(io::Error::other("the process has closed it; only root can read it"))
            }
            None => Err(io::Error::other(
                "it has been replaced since it was loaded; only root can read it",
            )),
        }
    }
}

impl Mapping {
    fn parse(line: &[u8]) -> Option<Self> {
        let mut fields = line.splitn(6, |&byte| byte == b' ');
        let mut field = || std::str::from_utf8(fields.next()?).ok();
        let hex = |text| u64::from_str_radix(text, 16).ok();
        let ((start, end), rights, offset) = (field()?.split_once('-')?, field()?, field()?);
        let file = FileId { device: field()?.to_owned(), inode: field()?.parse().ok()? };
        Some(Self {
            start: hex(start)?,
            end: hex(end)?,
            offset: hex(offset)?,
            is_private: rights.ends_with('p'),
            is_writable: rights.contains('w'),
            is_executable: rights.contains('x'),
            precedes_moved_code: false,
            file,
            path: OsStr::from_bytes(fields.next().unwrap_or_default().trim_ascii_start()).into(),
        })
    }

    fn is_deleted(&self) -> bool {
        self.path.as_os_str().as_bytes().ends_with(b" (deleted)")
    }

    fn is_memory_file(&self) -> bool {
        self.path.as_os_str().as_bytes().starts_with(b"/memfd:")
    }

    /// What loading has added to the addresses of a file with these segments.
    pub fn bias(&self, segments: &[Segment]) -> Option<u64> {
        let end = self.offset + (self.end - self.start);
        let segment = segments.iter().find(|segment| {
            let overlaps = segment.offset < end && self.offset < segment.offset + segment.file_size;
            segment.is_executable == self.is_executable && overlaps
        })?;
        Some(
            self.start
                .wrapping_sub(self.offset)
                .wrapping_sub(segment.address.wrapping_sub(segment.offset)),
        )
    }
}
