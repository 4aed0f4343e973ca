//! Finds a tracer of the matrix, or says how to get it.

use std::path::Path;
use std::sync::{Arc, OnceLock};

use usdt_notes::Architecture;

use super::entry::TracerEntry;
use super::family::Source;
use super::located::Tracer;
use crate::host::{Cache, Missing, Recipe, Root};
use crate::machine::Machine;

/// `usdt` is the program that holds the built-in tracer.
pub(crate) fn source_of(
    entry: &TracerEntry,
    arch: Architecture,
    is_on_host: bool,
    usdt: &Path,
) -> Result<Source, Missing> {
    let (family, program) = (entry.family, entry.program.as_deref());
    let Some(package) = family.debian_package() else {
        let missing = || Missing::advice("there is no `usdt` command", "install usdt-kit");
        return family.find(program.unwrap_or(usdt)).map(Source::Installed).ok_or_else(missing);
    };
    let installed = program.filter(|_| is_on_host).and_then(|program| family.find(program));
    // A path that is mistyped must not quietly test another build.
    let is_demanded = is_on_host && program.is_some_and(|path| path.components().count() > 1);
    let suite = entry.debian.as_ref().filter(|_| !is_demanded);
    let debian = suite.map(|suite| Source::Debian(Root::new(suite, arch, [package])));
    installed.map(Source::Installed).or(debian).ok_or_else(|| {
        let program = program.unwrap_or(Path::new("")).display();
        let problem =
            if is_on_host { "is not a program" } else { "can serve only on the host, as root" };
        let advice = format!("correct `program` or add `debian` under `[tracers.{}]`", entry.name);
        Missing::advice(format!("{program} {problem}"), advice)
    })
}

/// The error names all that is missing, the machine included.
pub(crate) fn locate(
    entry: &TracerEntry,
    source: &Source,
    (arch, is_on_host): (Architecture, bool),
    machine: Result<Arc<Machine>, Missing>,
    cache: &Cache,
) -> Result<Tracer, Missing> {
    let family = entry.family;
    let stored = match source {
        Source::Installed(file) => Ok(file.clone()),
        Source::Debian(root) if is_on_host => Recipe::Folder(root.clone()).locate(cache),
        Source::Debian(root) => Recipe::Disk(root.clone()).locate(cache),
    };
    let (machine, (stored, helpers)) =
        Missing::both(machine, Missing::both(stored, family.helpers(source, arch, cache)))?;
    let (command, origin, file) = match source {
        Source::Installed(_) => {
            (family.installed_command(&stored), stored.display().to_string(), stored)
        }
        Source::Debian(root) => {
            let folder = machine.path_of(&stored).ok_or_else(|| {
                Missing::advice("the tracer was set up after this run began", "run again")
            })?;
            let origin = format!("from Debian {}", root.suite);
            (family.unpacked_command(root, &folder), origin, Cache::mark_of(&stored))
        }
    };
    let (name, helper_files) = (entry.name.clone(), OnceLock::new());
    let is_installed = matches!(source, Source::Installed(_));
    Ok(Tracer {
        is_installed,
        name,
        family,
        arch,
        machine,
        command,
        origin,
        file,
        helpers,
        helper_files,
    })
}
