//! Where a tracer of the matrix comes from, and how it is started.

use std::path::{Path, PathBuf};

use usdt_notes::Arch;

use super::libbpf::Kit;
use crate::Missing;
use crate::fetch::Root;
use crate::matrix::{Tracer, TracerFamily};
use crate::process::{Command, find_program};

pub(crate) enum Source {
    Installed(PathBuf),
    Debian(Root),
}

/// A tracer that has been found.
#[derive(Clone, Debug)]
pub(crate) struct Launch {
    pub family: TracerFamily,
    /// Starts it on its machine.
    pub command: Command,
    /// For `usdt doctor`.
    pub origin: String,
    /// What stands for it on this host: a program, a library, or an entry of the cache.
    pub file: PathBuf,
    /// What libbpf's loader is built with.
    pub libbpf: Option<Kit>,
}

impl Source {
    /// `usdt` is the program that holds the built-in tracer.
    pub fn of(tracer: &Tracer, arch: Arch, on_host: bool, usdt: &Path) -> Result<Self, Missing> {
        let package = match tracer.family {
            TracerFamily::Bpftrace => "bpftrace",
            TracerFamily::Libbpf => "libbpf-dev",
            TracerFamily::Gdb => "gdb-minimal",
            TracerFamily::Builtin => {
                let program = find_program(tracer.program.as_deref().unwrap_or(usdt));
                let missing = || Missing::advice("there is no `usdt` command", "install usdt-kit");
                return program.map(Self::Installed).ok_or_else(missing);
            }
        };
        let find = |program: &PathBuf| match tracer.family {
            TracerFamily::Libbpf => program.canonicalize().ok().filter(|path| path.is_file()),
            _ => find_program(program),
        };
        let installed = tracer.program.as_ref().filter(|_| on_host).and_then(find);
        // A path that is mistyped must not quietly test another build.
        let is_demanded =
            on_host && tracer.program.as_ref().is_some_and(|path| path.components().count() > 1);
        let suite = tracer.debian.as_ref().filter(|_| !is_demanded);
        let debian = suite.map(|suite| Self::Debian(Root::new(suite, arch, [package])));
        installed.map(Self::Installed).or(debian).ok_or_else(|| {
            let program = tracer.program.clone().unwrap_or_default();
            let problem =
                if on_host { "is not a program" } else { "can serve only on the host, as root" };
            let advice =
                format!("correct `program` or add `debian` under `[tracers.{}]`", tracer.name);
            Missing::advice(format!("{} {problem}", program.display()), advice)
        })
    }
}
