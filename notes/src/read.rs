//! The ELF reader. Sites borrow from the file's bytes.

use std::collections::HashMap;

use object::{Architecture, Object, ObjectSection, SectionKind};

use crate::section::{Address, Note, NoteSection, take_string};
use crate::{Arch, Argument, Signature, arguments};

pub(crate) const NOTE_SECTION: &str = ".note.stapsdt";
pub(crate) const NOTE_OWNER: &str = "stapsdt";
pub(crate) const NOTE_TYPE: u32 = 3;
const SIGNATURE_SECTION: &str = ".note.usdt";
const SIGNATURE_OWNER: &str = "usdt";
const SIGNATURE_VERSION: u32 = 1;

/// Why a file, or one note in it, cannot be read.
#[derive(Clone, Debug, thiserror::Error)]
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
#[non_exhaustive]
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
    /// The names and types of the arguments, if the file has them.
    pub signature: Option<Signature<'a>>,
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
    /// The address of `.stapsdt.base`, or 0.
    base: u64,
    sections: Vec<NoteSection<'a>>,
    /// By the address in the site's note.
    signatures: HashMap<Address, Signature<'a>>,
    bad_signatures: Vec<Error>,
    /// The address and contents of each executable section.
    code: Vec<(u64, &'a [u8])>,
}

impl<'a> ProbeFile<'a> {
    /// Reads the file's headers. A file without probes is no error.
    pub fn parse(data: &'a [u8]) -> Result<Self, Error> {
        if !data.starts_with(&object::elf::ELFMAG) {
            return Err(Error::NotElf);
        }
        let file = object::File::parse(data).map_err(damaged)?;
        let code = file.sections().filter(|section| section.kind() == SectionKind::Text);
        let code = code.map(|section| Ok((section.address(), section.data()?)));
        let (mut signatures, mut bad_signatures) = (HashMap::new(), Vec::new());
        for note in NoteSection::all(&file, SIGNATURE_SECTION)
            .map_err(damaged)?
            .iter()
            .flat_map(NoteSection::notes)
        {
            match note
                .and_then(|mut note| signature(&mut note).map_err(|problem| note.error(problem)))
            {
                Ok(signature) => signatures.extend(signature),
                Err(error) => bad_signatures.push(error),
            }
        }
        Ok(Self {
            arch: match file.architecture() {
                Architecture::X86_64 => Some(Arch::X86_64),
                Architecture::Aarch64 => Some(Arch::Aarch64),
                _ => None,
            },
            base: file.section_by_name(".stapsdt.base").map_or(0, |base| base.address()),
            sections: NoteSection::all(&file, NOTE_SECTION).map_err(damaged)?,
            signatures,
            bad_signatures,
            code: code.collect::<Result<_, _>>().map_err(damaged)?,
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
        let notes = self.sections.iter().flat_map(NoteSection::notes);
        let sites = notes.map(|note| {
            note.and_then(|mut note| self.site(&mut note).map_err(|problem| note.error(problem)))
        });
        sites.chain(self.bad_signatures.iter().cloned().map(Err))
    }

    fn site(&self, note: &mut Note<'_, 'a>) -> Result<Site<'a>, &'static str> {
        if note.owner != NOTE_OWNER.as_bytes() || note.kind != NOTE_TYPE {
            return Err("its owner and type are not `stapsdt` and 3");
        }
        let (site, base, semaphore) =
            (note.take_address()?, note.take_address()?, note.take_address()?);
        // Prelinking moves sections without updating the notes; the base tells by how much.
        let shift =
            base.filter(|_| self.base != 0).map_or(0, |base| self.base.wrapping_sub(base.value));
        let shifted = |address: Address| address.value.wrapping_add(shift);
        Ok(Site {
            provider: take_string(&mut note.body)?,
            name: take_string(&mut note.body)?,
            spec: take_string(&mut note.body)?,
            address: site.map_or(0, shifted),
            semaphore: semaphore.map(shifted),
            signature: site.and_then(|site| self.signatures.get(&site).copied()),
            arch: self.arch,
        })
    }
}

/// `None` for a version that this release does not know, which costs only the names.
fn signature<'a>(
    note: &mut Note<'_, 'a>,
) -> Result<Option<(Address, Signature<'a>)>, &'static str> {
    if note.owner != SIGNATURE_OWNER.as_bytes() || note.kind != SIGNATURE_VERSION {
        return Ok(None);
    }
    let site = note.take_address()?;
    Ok(site.zip(Some(Signature::parse(note.body)?)))
}
