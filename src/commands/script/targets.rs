//! The files that a script attaches to: one that is named, or those of running processes.

use std::collections::HashSet;
use std::os::unix::fs::MetadataExt;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result, bail};
use usdt_notes::{FileBytes, ProbeFile};

use crate::output::remark;

pub struct Target {
    /// What messages call it.
    pub name: String,
    /// A path by which bpftrace finds the very file.
    pub path: PathBuf,
    pub bytes: FileBytes,
}

pub fn named(path: &Path) -> Result<Target> {
    let name = path.display().to_string();
    let bytes = FileBytes::open(path).context(name.clone())?;
    let file = ProbeFile::parse(&bytes).context(name.clone())?;
    if !file.is_linked() || file.architecture().is_none() {
        bail!("{name}: a script needs an executable or shared library for x86_64 or arm64");
    }
    Ok(Target { name, path: std::path::absolute(path)?, bytes })
}

/// Each file with probes that one of the processes has loaded, once.
pub fn loaded(pids: &[u32]) -> Result<Vec<Target>> {
    let (mut targets, mut seen) = (Vec::new(), HashSet::new());
    for &pid in pids {
        for loaded in usdt_trace::loaded_files(pid)? {
            let name = loaded.path.display().to_string();
            let Ok(bytes) = loaded
                .bytes
                .inspect_err(|error| remark(format_args!("warning: {name} is left out: {error}")))
            else {
                continue;
            };
            let has_probes = |file: ProbeFile<'_>| {
                file.architecture().is_some() && file.sites().next().is_some()
            };
            let Some(opened) =
                loaded.opened_as.filter(|_| ProbeFile::parse(&bytes).is_ok_and(has_probes))
            else {
                continue;
            };
            let own = identity(&opened).with_context(|| format!("cannot read process {pid}"))?;
            // A plain path outlives the process, but in a container it may name another file, or none.
            let inside = PathBuf::from(format!("/proc/{pid}/root{name}"));
            let path =
                [loaded.path, inside].into_iter().find(|path| identity(path).ok() == Some(own));
            if seen.insert(own) {
                targets.push(Target { name, path: path.unwrap_or(opened), bytes });
            }
        }
    }
    Ok(targets)
}

/// Whether we know processes by other ids than the kernel's own, as in a container.
pub fn is_in_pid_namespace() -> Result<bool> {
    /// The kernel always gives the first namespace this inode.
    const FIRST: u64 = 0xefff_fffc;
    let (_, inode) = identity(Path::new("/proc/self/ns/pid")).context("cannot read /proc")?;
    Ok(inode != FIRST)
}

fn identity(path: &Path) -> std::io::Result<(u64, u64)> {
    path.metadata().map(|file| (file.dev(), file.ino()))
}
