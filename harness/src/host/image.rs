//! The files that a guest boots from, and its disks.

use std::fs::{self, File};
use std::io::{self, BufWriter, Write};
use std::path::Path;

use usdt_notes::Architecture;
use walkdir::WalkDir;

use super::debian::{DEADLINE, Root};
use crate::base::digest::Fingerprint;
use crate::base::error::{At, Error, Result};
use crate::base::process::{Command, find_program};
use crate::host::platform::platform;

pub(crate) const KERNEL: &str = "kernel";
pub(crate) const INITRAMFS: &str = "initramfs";
pub(crate) const DISK: &str = "disk";

/// Its C library runs programs built on this suite or any before.
pub(crate) const GUEST_SUITE: &str = "trixie";
const INIT: &str = include_str!("init.sh");
/// Jobs get the same shell and `timeout` as on a Debian host.
const PROGRAMS: [&str; 3] = ["busybox", "dash", "timeout"];
const LIBRARIES: [&str; 8] = [
    "libc.so.6",
    "libm.so.6",
    "libdl.so.2",
    "libpthread.so.0",
    "librt.so.1",
    "libutil.so.1",
    "libgcc_s.so.1",
    "libstdc++.so.6",
];

fn guest_root(arch: Architecture) -> Root {
    // The cloud kernel has NVMe and ext4 built in, so the guest needs no modules.
    let kernel = format!("linux-image-cloud-{}", platform(arch).debian);
    Root::new(GUEST_SUITE, arch, [&kernel, "busybox-static", "dash", "coreutils", "libstdc++6"])
}

pub(super) fn fingerprint(arch: Architecture) -> Fingerprint {
    let root = guest_root(arch).fingerprint();
    root.field("init", INIT).list("programs", PROGRAMS).list("libraries", LIBRARIES)
}

/// Unpacks `root` for as long as `make` needs it.
fn with_unpacked(root: &Root, folder: &Path, make: impl FnOnce(&Path) -> Result<()>) -> Result<()> {
    let unpacked = folder.join("root");
    root.unpack(&unpacked)?;
    make(&unpacked)?;
    fs::remove_dir_all(&unpacked).at(unpacked)
}

pub(super) fn make_guest(arch: Architecture, folder: &Path) -> Result<()> {
    let root = guest_root(arch);
    with_unpacked(&root, folder, |unpacked| {
        let boot = unpacked.join("boot");
        let is_kernel =
            |file: &fs::DirEntry| file.file_name().as_encoded_bytes().starts_with(b"vmlinuz");
        let kernel = boot.read_dir().at(&boot)?.flatten().find(is_kernel);
        let kernel =
            kernel.ok_or_else(|| Error::Other(format!("{} has no kernel", root.packages[0])))?;
        fs::copy(kernel.path(), folder.join(KERNEL)).at(kernel.path())?;

        let platform = platform(arch);
        let [libraries, _] = root.library_folders(unpacked);
        let programs =
            PROGRAMS.map(|name| (format!("usr/bin/{name}"), unpacked.join("usr/bin").join(name)));
        let copies = LIBRARIES
            .map(|name| (format!("usr/lib/{name}"), libraries.join(name)))
            .into_iter()
            .chain(programs)
            .chain([(platform.loader.to_owned(), libraries.join(platform.loader_name()))]);
        let mut files = vec![("init".to_owned(), INIT.as_bytes().to_vec())];
        for (name, source) in copies {
            files.push((name, fs::read(&source).at(source)?));
        }
        let initramfs = folder.join(INITRAMFS);
        write_initramfs(&initramfs, &files).at(initramfs)
    })
}

fn write_initramfs(path: &Path, files: &[(String, Vec<u8>)]) -> io::Result<()> {
    const FOLDER: u32 = 0o040_755;
    const PROGRAM: u32 = 0o100_755;
    let folders = ["usr", "usr/bin", "usr/lib", "lib", "lib64"].map(|name| (name, FOLDER, &[][..]));
    let files = files.iter().map(|(name, contents)| (name.as_str(), PROGRAM, &contents[..]));
    let mut archive = BufWriter::new(File::create(path)?);
    for (name, mode, contents) in folders.into_iter().chain(files) {
        let size = contents.len().try_into().map_err(io::Error::other)?;
        let mut member = cpio::NewcBuilder::new(name).mode(mode).write(&mut archive, size);
        member.write_all(contents)?;
        member.finish()?;
    }
    cpio::newc::trailer(archive)?.flush()
}

pub(super) fn make_disk(root: &Root, folder: &Path) -> Result<()> {
    const BLOCK: u64 = 4096;
    const SLACK: u64 = 64 << 20;
    with_unpacked(root, folder, |unpacked| {
        let files = WalkDir::new(unpacked).into_iter().flatten().flat_map(|file| file.metadata());
        let contents: u64 = files.map(|file| file.len() + BLOCK).sum();
        Command::new(find_program("mke2fs").unwrap_or("mke2fs".into()))
            .args(["-q", "-t", "ext4", "-O", "^has_journal", "-b", &BLOCK.to_string(), "-d"])
            .arg(unpacked)
            .arg(folder.join(DISK))
            .arg(((contents + contents / 4 + SLACK) / BLOCK).to_string())
            .output(DEADLINE)
            .map(drop)
    })
}
