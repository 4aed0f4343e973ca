//! A compiler, as the matrix names it.

use std::collections::BTreeMap;
use std::path::PathBuf;

use serde::Deserialize;
use usdt_notes::Architecture;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Deserialize)]
#[serde(rename_all = "lowercase")]
pub(crate) enum CompilerFamily {
    Gcc,
    Clang,
    Rustc,
}

#[derive(Clone, Debug, PartialEq)]
pub(crate) struct Compiler {
    pub name: String,
    pub family: CompilerFamily,
    /// The `12` of `gcc-12`.
    pub version: Option<String>,
    /// If there are any, these are the compiler and nothing else is looked for.
    pub programs: BTreeMap<Architecture, PathBuf>,
    /// The version to fetch from conda-forge if it is not installed.
    pub conda: Option<String>,
}

impl CompilerFamily {
    pub const ALL: [Self; 3] = [Self::Gcc, Self::Clang, Self::Rustc];

    pub fn name(self) -> &'static str {
        match self {
            Self::Gcc => "gcc",
            Self::Clang => "clang",
            Self::Rustc => "rustc",
        }
    }
}
