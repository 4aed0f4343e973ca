//! Why a file cannot be read, and where.

use object::Endianness;
use object::elf::{FileHeader32, FileHeader64};
use object::read::elf::{FileHeader, SectionHeader};

use crate::format::word_size_of;

/// Why a file, or one note in it, cannot be read.
#[derive(Clone, Debug, thiserror::Error)]
#[non_exhaustive]
pub enum Error {
    /// The file is something else.
    #[error("not an ELF file: there is no ELF signature at offset 0x0")]
    NotElf,
    /// The file's headers are damaged.
    #[error("damaged or truncated at offset {offset:#x}: {problem}")]
    Damaged {
        /// Where the part that cannot be read starts.
        offset: u64,
        /// What is wrong with it.
        problem: String,
    },
    /// One note is damaged.
    #[error("bad probe note at offset {offset:#x}: {problem}")]
    BadNote {
        /// Where the note starts in the file.
        offset: u64,
        /// What is wrong with it.
        problem: &'static str,
    },
}

/// Finds the place that `object`, whose errors have no offset, stumbled over.
pub(crate) fn locate(data: &[u8], error: object::Error) -> Error {
    let offset = if word_size_of(data) == 8 {
        bad_part::<FileHeader64<Endianness>>(data)
    } else {
        bad_part::<FileHeader32<Endianness>>(data)
    };
    let problem = format!("{error}; the file has {:#x} bytes", data.len());
    Error::Damaged { offset: offset.unwrap_or(0), problem }
}

fn bad_part<Header: FileHeader>(data: &[u8]) -> Option<u64> {
    let header = Header::parse(data).ok()?;
    let endian = header.endian().ok()?;
    if header.program_headers(endian, data).is_err() {
        return Some(header.e_phoff(endian).into());
    }
    let mut sections = header.section_headers(endian, data).unwrap_or_default().iter();
    let cut = sections.find(|section| section.data(endian, data).is_err());
    Some(cut.map_or(header.e_shoff(endian), |section| section.sh_offset(endian)).into())
}
