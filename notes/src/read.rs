//! The ELF reader. Sites borrow from the file's bytes.

use object::elf::FileHeader32;
use object::read::elf::NoteIterator;
use object::{
    Architecture, Endian, Endianness, Object, ObjectKind, ObjectSection, ObjectSymbol,
    RelocationMap, RelocationTarget, SectionKind,
};

use crate::{Arch, Argument, arguments};

pub(crate) const NOTE_SECTION: &str = ".note.stapsdt";
pub(crate) const NOTE_OWNER: &str = "stapsdt";
pub(crate) const NOTE_TYPE: u32 = 3;
const NOTE_HEADER_SIZE: usize = 12;

/// Why a file, or one note in it, cannot be read.
#[derive(Debug, thiserror::Error)]
#[non_exhaustive]
pub enum Error {
    /// The file is something else.
    #[error("not an ELF file")]
    NotElf,
    /// The file's headers are damaged.
    #[error("damaged or truncated ELF file: {0}")]
    Damaged(String),
    /// One note is damaged.
    #[error("bad probe note at offset {offset:#x}: {problem}")]
    BadNote {
        /// Where the note starts in the file.
        offset: u64,
        /// What is wrong with it.
        problem: &'static str,
    },
}

fn damaged(error: object::Error) -> Error {
    Error::Damaged(error.to_string())
}

/// One place in the code where a probe fires.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Site<'a> {
    /// The group that the probe belongs to.
    pub provider: &'a str,
    /// The probe's name within its provider.
    pub name: &'a str,
    /// The link-time address of the `nop`; in an object file, its offset in its section.
    pub address: u64,
    /// The link-time address of the semaphore, if the probe has one.
    pub semaphore: Option<u64>,
    /// The whole argument string.
    pub spec: &'a str,
    /// The architecture of the file, if it is a known one.
    pub arch: Option<Arch>,
}

impl<'a> Site<'a> {
    /// The arguments, parsed.
    pub fn arguments(&self) -> impl Iterator<Item = Argument<'a>> + use<'a> {
        arguments(self.spec, self.arch)
    }
}

/// An ELF file of any class and byte order, opened for its probes.
#[derive(Debug)]
pub struct ProbeFile<'a> {
    arch: Option<Arch>,
    endian: Endianness,
    address_size: usize,
    /// The address of `.stapsdt.base`, or 0.
    base: u64,
    sections: Vec<NoteSection<'a>>,
    /// The address and contents of each executable section.
    code: Vec<(u64, &'a [u8])>,
}

#[derive(Debug)]
struct NoteSection<'a> {
    data: &'a [u8],
    file_offset: u64,
    /// Only in an object file, whose addresses are still to be filled in.
    relocations: Option<RelocationMap>,
}

impl<'a> ProbeFile<'a> {
    /// Reads the file's headers. A file without probes is no error.
    pub fn parse(data: &'a [u8]) -> Result<Self, Error> {
        if !data.starts_with(&object::elf::ELFMAG) {
            return Err(Error::NotElf);
        }
        let file = object::File::parse(data).map_err(damaged)?;
        let (mut sections, mut code) = (Vec::new(), Vec::new());
        for section in file.sections() {
            if section.kind() == SectionKind::Text {
                code.push((section.address(), section.data().map_err(damaged)?));
            }
            if section.name_bytes().map_err(damaged)? == NOTE_SECTION.as_bytes() {
                let is_object = file.kind() == ObjectKind::Relocatable;
                let relocations = is_object.then(|| relocations(&file, &section));
                sections.push(NoteSection {
                    data: section.data().map_err(damaged)?,
                    file_offset: section.file_range().map_or(0, |(start, _)| start),
                    relocations: relocations.transpose().map_err(damaged)?,
                });
            }
        }
        Ok(Self {
            arch: match file.architecture() {
                Architecture::X86_64 => Some(Arch::X86_64),
                Architecture::Aarch64 => Some(Arch::Aarch64),
                _ => None,
            },
            endian: file.endianness(),
            address_size: if file.is_64() { 8 } else { 4 },
            base: file.section_by_name(".stapsdt.base").map_or(0, |base| base.address()),
            sections,
            code,
        })
    }

    /// The file's architecture, if it is a known one.
    pub fn arch(&self) -> Option<Arch> {
        self.arch
    }

    /// The code from `address` to the end of its section, in a linked file. `None` for a site's
    /// address means that the linker dropped its function and left the note behind.
    pub fn code_at(&self, address: u64) -> Option<&'a [u8]> {
        self.code.iter().find_map(|&(start, code)| {
            let offset = usize::try_from(address.checked_sub(start)?).ok()?;
            code.get(offset..).filter(|rest| !rest.is_empty())
        })
    }

    /// The sites in file order. A bad note gives an error, and the notes after it follow if its
    /// length can be trusted.
    pub fn sites(&self) -> impl Iterator<Item = Result<Site<'a>, Error>> {
        self.sections.iter().flat_map(|section| self.sites_in(section))
    }

    fn sites_in(&self, section: &NoteSection<'a>) -> impl Iterator<Item = Result<Site<'a>, Error>> {
        // The note header is the same in both classes, and probe notes are always 4-aligned.
        let mut notes =
            NoteIterator::<FileHeader32<Endianness>>::new(self.endian, 4, section.data).ok();
        let mut next_start = 0;
        std::iter::from_fn(move || {
            loop {
                let start = next_start;
                let bad = |problem| Error::BadNote {
                    offset: section.file_offset + start as u64,
                    problem,
                };
                let Ok(note) = notes.as_mut()?.next() else {
                    notes = None;
                    return Some(Err(bad("it runs past the end of its section")));
                };
                let note = note?;
                let body_start =
                    start + NOTE_HEADER_SIZE + note.name_bytes().len().next_multiple_of(4);
                next_start = body_start + note.desc().len().next_multiple_of(4);
                let is_padding = note.name_bytes().is_empty() && note.desc().is_empty();
                if note.name() == NOTE_OWNER.as_bytes() && note.n_type(self.endian).0 == NOTE_TYPE {
                    return Some(self.site(section, body_start, note.desc()).map_err(bad));
                } else if !is_padding {
                    return Some(Err(bad("its owner and type are not `stapsdt` and 3")));
                }
            }
        })
    }

    fn site(
        &self,
        section: &NoteSection<'a>,
        body_start: usize,
        body: &'a [u8],
    ) -> Result<Site<'a>, &'static str> {
        let (addresses, mut strings) = body
            .split_at_checked(3 * self.address_size)
            .ok_or("it is too short for its three addresses")?;
        let [site, base, semaphore] = [0, 1, 2].map(|index| {
            let at = index * self.address_size;
            let stored = self.read_address(&addresses[at..at + self.address_size]);
            match &section.relocations {
                None => (stored != 0).then_some(stored),
                Some(relocations) => relocated(relocations, (body_start + at) as u64, stored),
            }
        });
        // Prelinking moves sections without updating the notes; the base tells by how much.
        let shift = base.filter(|_| self.base != 0).map_or(0, |base| self.base.wrapping_sub(base));
        Ok(Site {
            provider: take_string(&mut strings)?,
            name: take_string(&mut strings)?,
            spec: take_string(&mut strings)?,
            address: site.map_or(0, |site| site.wrapping_add(shift)),
            semaphore: semaphore.map(|semaphore| semaphore.wrapping_add(shift)),
            arch: self.arch,
        })
    }

    fn read_address(&self, bytes: &[u8]) -> u64 {
        let push = |value: u64, byte: &u8| value << 8 | u64::from(*byte);
        if self.endian.is_big_endian() {
            bytes.iter().fold(0, push)
        } else {
            bytes.iter().rev().fold(0, push)
        }
    }
}

/// Leaves out references to undefined weak symbols, which stay 0 unless another file defines them.
fn relocations(
    file: &object::File<'_>,
    section: &object::Section<'_, '_>,
) -> object::Result<RelocationMap> {
    let mut map = RelocationMap::default();
    for (offset, relocation) in section.relocations() {
        let symbol = match relocation.target() {
            RelocationTarget::Symbol(index) => Some(file.symbol_by_index(index)?),
            _ => None,
        };
        if !symbol.is_some_and(|symbol| symbol.is_undefined() && symbol.is_weak()) {
            map.add(file, offset, relocation)?;
        }
    }
    Ok(map)
}

/// The field's value once relocated, or `None` if it stays empty. An offset of 0 is a real one.
fn relocated(relocations: &RelocationMap, offset: u64, stored: u64) -> Option<u64> {
    let value = relocations.relocate(offset, stored);
    let is_replaced = relocations.relocate(offset, 1) != 1;
    (value != 0 || is_replaced).then_some(value)
}

fn take_string<'a>(bytes: &mut &'a [u8]) -> Result<&'a str, &'static str> {
    let string = std::ffi::CStr::from_bytes_until_nul(bytes)
        .map_err(|_| "its provider, name and arguments do not each end in NUL")?;
    *bytes = &bytes[string.count_bytes() + 1..];
    string.to_str().map_err(|_| "its text is not UTF-8")
}
