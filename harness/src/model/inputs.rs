//! What a cached result was made from.

use std::collections::BTreeSet;
use std::path::PathBuf;

use serde::{Deserialize, Serialize};

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub(crate) struct Inputs {
    /// The files that were read.
    pub files: BTreeSet<PathBuf>,
    pub searches: Vec<Search>,
}

/// Names that a tool may have looked for in some folders. A file that comes to have one of those
/// names in one of those folders could be found in place of the one that was read.
#[derive(Clone, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
pub(crate) struct Search {
    /// These two are text and not paths, which are slow to compare.
    pub folders: BTreeSet<String>,
    pub names: BTreeSet<String>,
}
