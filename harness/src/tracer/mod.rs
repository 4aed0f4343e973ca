//! Tracers turn requests into events, and know nothing of where their jobs run.
//!
//! bpftrace and libbpf are *watchers*, which attach to files before the programs run; gdb and the
//! built-in tracer start each program themselves. All four print the same [`records`].

mod bpftrace;
mod builtin;
mod driver;
mod gdb;
mod libbpf;
mod records;
mod source;
mod watcher;

use std::collections::{BTreeMap, BTreeSet};

use serde::{Deserialize, Serialize};

use crate::case::{Clause, ProbeName};
use crate::machine::{Program, Ran};
pub use builtin::{SERVE_COMMAND, serve};
pub(crate) use driver::{Driver, Greeting};
pub(crate) use libbpf::Kit as LibbpfKit;
pub(crate) use source::{Launch, Source};

/// The longest string that is read, with its NUL. More would make bpftrace lose events sooner.
const STRING_LENGTH: usize = 64;

/// What to watch in one program.
pub(crate) struct Request<'a> {
    pub program: &'a Program,
    /// The files in which each of the program's probes has sites.
    pub files: &'a BTreeMap<ProbeName, BTreeSet<String>>,
    /// The probes whose every hit to report, with how to read each argument.
    pub watches: Vec<(ProbeName, Vec<Reads>)>,
    /// The author's own code.
    pub clauses: Vec<&'a Clause>,
}

/// The ways in which to read one argument. With none, the tracer does not look at it.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub(crate) struct Reads {
    pub word: bool,
    pub string: bool,
    /// Whether some site of the probe lacks it, so that a tracer is right to say so. It is then 0.
    pub is_optional: bool,
    /// How many bytes to fetch from it as an address. Each length is a read of its own, since the
    /// longest could run off the end of a mapping that holds a shorter value.
    pub lengths: BTreeSet<usize>,
}

/// One hit of a probe.
#[derive(Clone, Debug, PartialEq)]
pub(crate) struct Event {
    pub probe: ProbeName,
    pub arguments: Vec<Observed>,
}

/// The answers to [`Reads`].
#[derive(Clone, Debug, Default, PartialEq)]
pub(crate) struct Observed {
    /// Widened to 64 bits by the tracer, as it sees fit.
    pub word: Option<u64>,
    /// All of a value that is wider than that, from a tracer that can read one.
    pub whole: Option<Vec<u8>>,
    pub string: Option<Vec<u8>>,
    pub bytes: BTreeMap<usize, Vec<u8>>,
}

/// What came of a request.
#[derive(Clone, Debug)]
pub(crate) struct Trace {
    pub program: Ran,
    pub events: Vec<Event>,
    /// The lines that the author's clauses printed.
    pub output: Vec<String>,
}

impl Observed {
    /// The bytes of the argument itself, as far as the tracer has given them.
    pub fn value(&self) -> Vec<u8> {
        self.whole.clone().or(self.word.map(|word| word.to_le_bytes().into())).unwrap_or_default()
    }
}

impl Request<'_> {
    /// Each file in which `probe` has sites.
    fn files_of(&self, probe: &ProbeName) -> impl Iterator<Item = &String> {
        self.files.get(probe).into_iter().flatten()
    }

    /// Whether one trace would answer both.
    pub fn is_same_as(&self, other: &Self) -> bool {
        (&self.program.digest, self.program.deadline, &self.watches, &self.clauses)
            == (&other.program.digest, other.program.deadline, &other.watches, &other.clauses)
    }
}
