//! Tracers turn requests into events, and know nothing of where their jobs run.

mod bpftrace;

use std::collections::{BTreeMap, BTreeSet};

use crate::case::{Clause, ProbeName};
use crate::machine::{Program, Ran};
pub(crate) use bpftrace::{Bpftrace, Source};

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
#[derive(Clone, Debug, Default)]
pub(crate) struct Reads {
    pub word: bool,
    pub string: bool,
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
    pub string: Option<Vec<u8>>,
    pub bytes: BTreeMap<usize, Vec<u8>>,
}

/// What came of a request.
#[derive(Debug)]
pub(crate) struct Trace {
    pub program: Ran,
    pub events: Vec<Event>,
    /// The lines that the author's clauses printed.
    pub output: Vec<String>,
}
