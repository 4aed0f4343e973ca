//! How a linked file lies in memory.

use object::read::elf::{Dyn, ElfFile, FileHeader, ProgramHeader};
use object::{Object, ObjectKind, elf};

/// A part of a file that is loaded.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Segment {
    /// Its link-time address.
    pub address: u64,
    /// Its size in memory.
    pub size: u64,
    /// Where it starts in the file.
    pub offset: u64,
    /// How much of it comes from the file.
    pub file_size: u64,
    /// Its alignment.
    pub align: u64,
    /// Whether it is mapped for writing.
    pub is_writable: bool,
    /// Whether it is mapped for running.
    pub is_executable: bool,
}

impl Segment {
    /// Where in the file the byte at `address` comes from, if from this segment.
    pub fn offset_of(&self, address: u64) -> Option<u64> {
        let within = address.checked_sub(self.address).filter(|&within| within < self.file_size)?;
        self.offset.checked_add(within)
    }

    pub(crate) fn contains(&self, address: u64) -> bool {
        address.checked_sub(self.address).is_some_and(|within| within < self.size)
    }
}

#[derive(Debug, Default)]
pub(crate) struct Segments {
    pub loaded: Vec<Segment>,
    pub thread_locals: Option<Segment>,
    /// What the loader makes read-only once it has relocated it.
    pub relro: Option<Segment>,
    /// Whether the file is a program and no library.
    pub is_program: bool,
}

impl Segments {
    pub fn of(file: &object::File<'_>) -> Self {
        match file {
            object::File::Elf32(file) => Self::read(file),
            object::File::Elf64(file) => Self::read(file),
            _ => Self::default(),
        }
    }

    fn read<Header: FileHeader>(file: &ElfFile<'_, Header>) -> Self {
        let endian = file.endian();
        let mut segments =
            Self { is_program: file.kind() == ObjectKind::Executable, ..Self::default() };
        for header in file.elf_program_headers() {
            let flags = header.p_flags(endian);
            let segment = Segment {
                address: header.p_vaddr(endian).into(),
                size: header.p_memsz(endian).into(),
                offset: header.p_offset(endian).into(),
                file_size: header.p_filesz(endian).into(),
                align: header.p_align(endian).into(),
                is_writable: flags.contains(elf::PF_W),
                is_executable: flags.contains(elf::PF_X),
            };
            match header.p_type(endian) {
                elf::PT_LOAD => segments.loaded.push(segment),
                elf::PT_TLS => segments.thread_locals = Some(segment),
                elf::PT_GNU_RELRO => segments.relro = Some(segment),
                // Only programs have this entry; a library such as libc may have an interpreter.
                elf::PT_DYNAMIC => {
                    let entries = header.dynamic(endian, file.data()).ok().flatten();
                    segments.is_program |= entries
                        .into_iter()
                        .flatten()
                        .any(|entry| entry.d_tag(endian) == elf::DT_DEBUG);
                }
                _ => {}
            }
        }
        segments
    }
}
