//! The files that a process runs code from, according to `/proc`.

use std::collections::HashSet;
use std::io;
use std::os::unix::fs::MetadataExt;
use std::path::Path;

use usdt_notes::{FileBytes, ProbeFile};

use crate::error::{During, Error};
use crate::loaded_file::LoadedFile;
use crate::system::maps::Maps;
use crate::system::procfs;

/// The program and the libraries of a running process, which is not disturbed.
pub fn loaded_files(pid: u32) -> Result<Vec<LoadedFile>, Error> {
    let action = format!("read process {pid}");
    let threads = procfs::own_device().and_then(|_| procfs::threads_of(pid.cast_signed()));
    // The main thread's list is empty if it has ended before the others.
    let mut all = threads.during(&action)?.into_iter().map(|tid| Maps::read(procfs::folder(tid)));
    let maps = all.find(|maps| !maps.as_ref().is_ok_and(|maps| maps.code().next().is_none()));
    let Some(maps) = maps.transpose().during(&action)? else { return Ok(Vec::new()) };
    let (mut files, mut seen) = (Vec::new(), HashSet::new());
    for mapping in maps.code() {
        let opened = maps.open(mapping, |path| Ok((FileBytes::open(path)?, path.to_owned())));
        let opened_as = opened.as_ref().ok().map(|(_, path)| path.clone());
        let bytes = opened.map(|(bytes, _)| bytes);
        let file = bytes.as_ref().ok().and_then(|bytes| ProbeFile::parse(bytes).ok());
        let bias = file.and_then(|file| mapping.bias(file.segments()));
        if seen.insert((&mapping.path, bias)) && (bytes.is_ok() || maps.is_library(mapping)) {
            files.push(LoadedFile { path: mapping.path.clone(), bytes, bias, opened_as });
        }
    }
    Ok(files)
}

/// The processes that descend from any of `pids` now, but for this one.
#[doc(hidden)]
pub fn descendants(pids: &[u32]) -> Result<Vec<u32>, Error> {
    let mut children = procfs::children_by_parent().during("list the processes")?;
    let (mut parents, mut found) = (pids.to_vec(), Vec::new());
    while let Some(parent) = parents.pop() {
        let own = children.remove(&parent.cast_signed()).unwrap_or_default();
        let own =
            own.into_iter().filter(|&pid| procfs::has_live_thread(pid)).map(i32::cast_unsigned);
        let new =
            Vec::from_iter(own.filter(|pid| !pids.contains(pid) && *pid != std::process::id()));
        found.extend(&new);
        parents.extend(new);
    }
    Ok(found)
}

/// The device and the inode of a file, which are the same by whichever path it is reached.
#[doc(hidden)]
pub fn file_identity(path: &Path) -> io::Result<(u64, u64)> {
    path.metadata().map(|file| (file.dev(), file.ino()))
}
