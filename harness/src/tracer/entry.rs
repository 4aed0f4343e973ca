//! A tracer, as the matrix names it.

use std::path::PathBuf;

use super::families::BUILTIN;
use super::family::TracerFamily;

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
    /// The built-in tracer, which needs no table in `matrix.toml`.
    pub fn builtin() -> Self {
        Self { name: BUILTIN.name().to_owned(), family: BUILTIN, program: None, debian: None }
    }
}
