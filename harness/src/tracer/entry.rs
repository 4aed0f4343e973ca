//! A tracer, as the matrix names it.

use std::path::PathBuf;

use super::families::{BUILTIN, family_named};
use super::family::TracerFamily;
use crate::base::process::find_program;
use crate::host::image::GUEST_SUITE;

#[derive(Clone, Debug, PartialEq)]
pub(crate) struct TracerEntry {
    pub name: String,
    pub family: &'static dyn TracerFamily,
    /// A build on this host, which is preferred where the host can trace.
    pub program: Option<PathBuf>,
    /// The Debian suite whose build serves otherwise.
    pub debian: Option<String>,
}

impl TracerEntry {
    /// What a family's name means by itself: the installed build, or else Debian's.
    pub fn of_family(name: &str) -> Option<Self> {
        let family = family_named(name)?;
        let is_packaged = family.debian_package().is_some();
        let program =
            Some(PathBuf::from(name)).filter(|name| is_packaged && find_program(name).is_some());
        let debian = is_packaged.then(|| GUEST_SUITE.to_owned());
        Some(Self { name: name.to_owned(), family, program, debian })
    }

    /// The built-in tracer, which needs no table in `matrix.toml`.
    pub fn builtin() -> Self {
        Self { name: BUILTIN.name().to_owned(), family: BUILTIN, program: None, debian: None }
    }
}
