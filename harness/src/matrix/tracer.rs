//! A tracer, as the matrix names it.

use std::path::{Path, PathBuf};

use serde::Deserialize;

use super::file::{TracerTable, Word};
use super::program_in;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Deserialize)]
#[serde(rename_all = "lowercase")]
pub(crate) enum TracerFamily {
    Bpftrace,
    Libbpf,
    Gdb,
    Builtin,
}

#[derive(Clone, Debug, PartialEq)]
pub(crate) struct Tracer {
    pub name: String,
    pub family: TracerFamily,
    /// A build on this host, preferred where the host can trace.
    pub program: Option<PathBuf>,
    /// The Debian suite whose build serves otherwise.
    pub debian: Option<String>,
}

impl TracerFamily {
    pub const ALL: [Self; 4] = [Self::Bpftrace, Self::Libbpf, Self::Gdb, Self::Builtin];

    pub fn name(self) -> &'static str {
        match self {
            Self::Bpftrace => "bpftrace",
            Self::Libbpf => "libbpf",
            Self::Gdb => "gdb",
            Self::Builtin => "builtin",
        }
    }
}

impl Tracer {
    /// It needs no table.
    pub fn builtin() -> Self {
        let family = TracerFamily::Builtin;
        Self { name: family.name().to_owned(), family, program: None, debian: None }
    }

    pub(super) fn new(name: &str, table: TracerTable, folder: &Path) -> Result<Self, String> {
        name.parse::<Word>()?;
        let is_stem = |family: &TracerFamily| name.split('-').next() == Some(family.name());
        let by_name = TracerFamily::ALL.into_iter().find(is_stem);
        let family = table.family.or(by_name).unwrap_or(TracerFamily::Bpftrace);
        match (family, &table.program, &table.debian) {
            (TracerFamily::Builtin, _, Some(_)) => Err("Debian has no built-in tracer".to_owned()),
            (TracerFamily::Builtin, ..) | (_, Some(_), _) | (_, _, Some(_)) => Ok(Self {
                name: name.to_owned(),
                family,
                program: table.program.map(|path| program_in(folder, path)),
                debian: table.debian.map(|suite| suite.0.0),
            }),
            _ => Err(format!("tracer `{name}` needs `program`, `debian` or both")),
        }
    }
}
