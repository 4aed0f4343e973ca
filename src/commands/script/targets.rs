//! The files that a script attaches to: one that is named, or those of running processes.

use std::collections::HashSet;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result, bail};
use usdt_notes::{Architecture, FileBytes, ProbeFile};
use usdt_trace::file_identity;

use crate::output::remark;

pub struct Target {
    /// What messages call it.
    pub name: String,
    /// A path to the very file.
    pub path: PathBuf,
    /// The path by which bpftrace finds it.
    pub path_in_script: PathBuf,
    pub bytes: FileBytes,
}

pub fn named(path: &Path) -> Result<Target> {
    let name = path.display().to_string();
    let bytes = FileBytes::open(path).context(name.clone())?;
    let file = ProbeFile::parse(&bytes).context(name.clone())?;
    if !file.is_linked() || file.architecture().is_none() {
        let known = Architecture::all_names();
        bail!("{name}: a script needs an executable or shared library for one of {known}");
    }
    let path = std::path::absolute(path)?;
    let path_in_script =
        if std::env::consts::OS == "linux" { path.clone() } else { on_another_machine(&path) };
    Ok(Target { name, path, path_in_script, bytes })
}

/// bpftrace runs only on Linux, where the folders of this system, such as `C:\`, do not exist.
fn on_another_machine(path: &Path) -> PathBuf {
    let relative = format!("./{}", path.file_name().unwrap_or_default().display());
    remark(format_args!(
        "note: the script names {relative}; on Linux, run it in that file's folder"
    ));
    relative.into()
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
            let own =
                file_identity(&opened).with_context(|| format!("cannot read process {pid}"))?;
            // A plain path outlives the process, but in a container it may name another file, or none.
            let inside = PathBuf::from(format!("/proc/{pid}/root{name}"));
            let path = [loaded.path, inside]
                .into_iter()
                .find(|path| file_identity(path).ok() == Some(own));
            if seen.insert(own) {
                let path = path.unwrap_or(opened);
                targets.push(Target { name, path_in_script: path.clone(), path, bytes });
            }
        }
    }
    Ok(targets)
}

/// Whether we know processes by other ids than the kernel's own, as in a container.
pub fn is_in_pid_namespace() -> Result<bool> {
    /// The kernel always gives the first namespace this inode.
    const FIRST: u64 = 0xefff_fffc;
    let (_, inode) = file_identity(Path::new("/proc/self/ns/pid")).context("cannot read /proc")?;
    Ok(inode != FIRST)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_script_for_another_machine_has_no_folder_of_this_one() {
        assert_eq!(on_another_machine(Path::new("/Users/you/server")).as_os_str(), "./server");
    }
}
