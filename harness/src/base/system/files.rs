//! Modes, inodes and symbolic links.

use std::fs::{Metadata, Permissions};
use std::io;
use std::os::unix::fs::{MetadataExt, PermissionsExt};
use std::path::Path;
use std::time::{Duration, SystemTime};

use include_dir::{Dir, include_dir};

use crate::base::inode::Inode;

/// The sources come through a link, which `cargo package` replaces with the files. A checkout on
/// Windows has a text file in its place, so they can be embedded only here.
static USDT_SYS: Dir<'_> = include_dir!("$CARGO_MANIFEST_DIR/usdt-sys");

/// Writes the sources of usdt-sys into a folder that exists.
pub(crate) fn extract_usdt_sys(folder: &Path) -> io::Result<()> {
    USDT_SYS.extract(folder)
}

pub(crate) fn inode(file: &Metadata) -> Option<Inode> {
    const BLOCK: u64 = 512;
    let changed = Duration::new(file.ctime().max(0) as u64, file.ctime_nsec() as u32);
    Some(Inode {
        number: file.ino(),
        mode: file.mode(),
        owner: file.uid(),
        room: file.blocks() * BLOCK,
        changed: SystemTime::UNIX_EPOCH + changed,
    })
}

pub(crate) fn set_mode(path: &Path, mode: u32) -> io::Result<()> {
    std::fs::set_permissions(path, Permissions::from_mode(mode))
}

pub(crate) fn symlink(target: impl AsRef<Path>, link: impl AsRef<Path>) -> io::Result<()> {
    std::os::unix::fs::symlink(target, link)
}
