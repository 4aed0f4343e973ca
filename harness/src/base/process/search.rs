//! Finds programs.

use std::path::{Path, PathBuf};

use crate::base::system;

/// The folders of `PATH`, and those with tools such as `mke2fs` that users need no root for.
pub(crate) fn program_folders() -> Vec<PathBuf> {
    let path = std::env::var_os("PATH").unwrap_or_default();
    std::env::split_paths(&path).chain(["/usr/sbin".into(), "/sbin".into()]).collect()
}

/// The absolute path of a program given by name or by path.
pub(crate) fn find_program(name: impl AsRef<Path>) -> Option<PathBuf> {
    let name = name.as_ref();
    let folders =
        if name.components().count() > 1 { vec![PathBuf::new()] } else { program_folders() };
    let is_program = |path: &PathBuf| {
        let file = path.metadata().ok().filter(|file| file.is_file());
        file.and_then(|file| system::inode(&file)).is_some_and(|inode| inode.mode & 0o111 != 0)
    };
    std::path::absolute(folders.iter().map(|folder| folder.join(name)).find(is_program)?).ok()
}
