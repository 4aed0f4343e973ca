//! Static libraries.

use std::borrow::Cow;

use object::read::archive::ArchiveFile;

use crate::damage::Error;

/// One file in an archive.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Member<'a> {
    /// Its name; in a thin archive, its path from the archive's folder.
    pub name: Cow<'a, str>,
    /// Its contents, which a thin archive does not hold.
    pub data: Option<&'a [u8]>,
}

/// The members of `data`, or `None` if it is no archive. A damaged member is the last.
pub fn archive_members(data: &[u8]) -> Option<Vec<Result<Member<'_>, Error>>> {
    use object::archive::{MAGIC, THIN_MAGIC};
    if !data.starts_with(&MAGIC) && !data.starts_with(&THIN_MAGIC) {
        return None;
    }
    let (mut members, mut offset) = (Vec::new(), MAGIC.len() as u64);
    let read = ArchiveFile::parse(data).and_then(|archive| {
        archive.members().try_for_each(|member| {
            let member = member?;
            let contents = (!member.is_thin()).then(|| member.data(data)).transpose()?;
            offset = member.file_range().0 + contents.map_or(0, |bytes| bytes.len() as u64);
            members
                .push(Ok(Member { name: String::from_utf8_lossy(member.name()), data: contents }));
            Ok(())
        })
    });
    members.extend(read.err().map(|error| {
        Err(Error::Damaged { offset, problem: format!("the archive cannot be read on: {error}") })
    }));
    Some(members)
}
