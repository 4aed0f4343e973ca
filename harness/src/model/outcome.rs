//! The result of a cell, as plain data for the reporters.

use std::collections::BTreeMap;
use std::fmt;
use std::path::PathBuf;
use std::time::Duration;

use serde::{Deserialize, Serialize};

use super::verdict::{Stage, Verdict};
use crate::base::origin::Origin;

/// Why a cell did not pass.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Failure {
    /// Where it stopped.
    pub stage: Stage,
    /// What went wrong, in a line.
    pub message: String,
    /// The expectation that was not met.
    pub expectation: Option<Origin>,
    /// What came instead: events, or a tool's output.
    pub found: String,
}

/// The stage at which things went wrong, when a tracer disagrees with a case.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Culprit {
    /// The value is not where the note says, or the site is dead.
    Note,
    /// The semaphore cannot be reached.
    Link,
    /// The note is right.
    Tracer,
}

/// Whose fault a failure is.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Blame {
    /// The stage at fault.
    #[serde(rename = "blame")]
    pub culprit: Culprit,
    /// How that is known.
    #[serde(rename = "blame_reason")]
    pub reason: String,
}

impl fmt::Display for Blame {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let culprit = match self.culprit {
            Culprit::Note => "note",
            Culprit::Link => "link",
            Culprit::Tracer => "tracer",
        };
        write!(f, "the {culprit}; {}", self.reason)
    }
}

/// A cell's share of the time in each stage.
#[derive(Clone, Copy, Debug, Default)]
pub struct Times {
    pub(crate) tools: Duration,
    pub(crate) build: Duration,
    pub(crate) note: Duration,
    pub(crate) run: Duration,
    pub(crate) trace: Duration,
    pub(crate) blame: Duration,
}

/// All that is known of a cell once it has run. `usdt test --json` prints these.
#[derive(Clone, Debug, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Outcome {
    /// The case's name.
    pub case: String,
    /// The architecture.
    pub arch: String,
    /// The compiler's name in the matrix.
    pub compiler: String,
    /// The optimisation level.
    pub opt: String,
    /// The tracer's name in the matrix.
    pub tracer: String,
    /// The minor axes on which it departs from the default, by name.
    pub setting: BTreeMap<String, String>,
    /// The judgement.
    pub verdict: Verdict,
    /// The remedy or the reason for a skip, or the reason that an `xfail:` gives.
    pub reason: Option<String>,
    /// What went wrong, unless it passed or was skipped.
    pub failure: Option<Failure>,
    /// Whose fault that is, if it can be told.
    #[serde(flatten)]
    pub blame: Option<Blame>,
    /// Each distinct `provider:name spec` in the program's notes.
    pub notes: Vec<String>,
    /// The events that the tracer reported, as `expect:` would have them, and what clauses printed.
    pub output: String,
    /// What the tracer warned of while it traced the program. This changes no verdict.
    #[serde(default)]
    pub warnings: Vec<String>,
    /// What the compiler says its version is.
    pub compiler_version: Option<String>,
    /// What the tracer says its version is.
    pub tracer_version: Option<String>,
    /// Where the program ran, with the kernel's version.
    pub machine: Option<String>,
    /// The build folder, which is kept after a failure.
    pub folder: Option<PathBuf>,
    /// A command that runs this cell alone.
    pub repeat: String,
    /// Whether this comes from an earlier run. A reproducible report does not say.
    pub cached: Option<bool>,
    /// Where the time went.
    #[serde(skip)]
    pub times: Times,
    /// Whether a deadline has ended its trace. This is not kept, as no failure is.
    #[serde(skip)]
    pub(crate) ran_out_of_time: bool,
}

impl Outcome {
    /// The cell's coordinates, for a heading.
    pub fn title(&self) -> String {
        let Self { case, arch, compiler, opt, tracer, .. } = self;
        format!("{case} {arch} {compiler} {opt} {tracer}{}", self.setting_text())
    }

    /// The minor axes as the end of a title, such as ` linker=lld pie=no`.
    pub(crate) fn setting_text(&self) -> String {
        self.setting.iter().map(|(axis, value)| format!(" {axis}={value}")).collect()
    }
}
