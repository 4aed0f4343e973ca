//! What a tracer is asked to watch in one program.

use std::collections::{BTreeMap, BTreeSet};

use crate::model::{Clause, ProbeName, Program, Reads};

/// The longest string that is read, with its NUL. More would make bpftrace lose events sooner.
pub(super) const STRING_LENGTH: usize = 64;

/// A probe whose every hit is to be reported, and how to read each of its arguments.
pub(crate) type Watch = (ProbeName, Vec<Reads>);

pub(crate) struct Request<'a> {
    pub program: &'a Program,
    /// The files in which each of the program's probes has sites.
    pub files: &'a BTreeMap<ProbeName, BTreeSet<String>>,
    pub watches: Vec<Watch>,
    /// The author's own code.
    pub clauses: Vec<&'a Clause>,
}

impl Request<'_> {
    /// Each file in which `probe` has sites.
    pub(super) fn files_of(&self, probe: &ProbeName) -> impl Iterator<Item = &String> {
        self.files.get(probe).into_iter().flatten()
    }

    /// Whether one trace would answer both.
    pub fn is_same_as(&self, other: &Self) -> bool {
        (&self.program.digest, self.program.deadline, &self.watches, &self.clauses)
            == (&other.program.digest, other.program.deadline, &other.watches, &other.clauses)
    }
}
