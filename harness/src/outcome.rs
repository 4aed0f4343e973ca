//! The result of a cell, as plain data for the reporters.

use std::collections::BTreeMap;
use std::fmt;
use std::path::{Path, PathBuf};
use std::time::Duration;

use serde::{Deserialize, Serialize};

use crate::matrix::Axis;
use crate::{Cell, Error};

/// The judgement of one cell.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Verdict {
    /// Everything was as the case expects.
    Pass,
    /// Something was not.
    Fail,
    /// It failed in just the way that an `xfail:` describes.
    Xfail,
    /// It passed although an `xfail:` applies.
    Xpass,
    /// A tool that the profile does not require is missing.
    Skip,
}

impl Verdict {
    /// Its word in reports.
    pub fn name(self) -> &'static str {
        match self {
            Self::Pass => "pass",
            Self::Fail => "fail",
            Self::Xfail => "xfail",
            Self::Xpass => "xpass",
            Self::Skip => "skip",
        }
    }

    /// Whether this verdict fails the run.
    pub fn is_failure(self) -> bool {
        matches!(self, Self::Fail | Self::Xpass)
    }
}

/// The step at which a cell stopped.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Stage {
    /// A tool is missing or broke down, or the case expects nothing. Never an expected failure.
    Setup,
    /// Compiling and linking.
    Build,
    /// Checking the ELF notes.
    Note,
    /// Running the program untraced.
    Run,
    /// The tracer taking on the probes.
    Attach,
    /// Running the program under the tracer.
    Trace,
    /// Judging what the tracer printed.
    Events,
}

impl Stage {
    pub(crate) const EXPECTABLE: [Self; 6] =
        [Self::Build, Self::Note, Self::Run, Self::Attach, Self::Trace, Self::Events];

    pub(crate) fn name(self) -> &'static str {
        match self {
            Self::Setup => "setup",
            Self::Build => "build",
            Self::Note => "note",
            Self::Run => "run",
            Self::Attach => "attach",
            Self::Trace => "trace",
            Self::Events => "events",
        }
    }
}

impl fmt::Display for Stage {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(self.name())
    }
}

/// A line of a file that the user wrote.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Origin {
    /// The file.
    pub file: String,
    /// The line's number, from 1.
    pub line: usize,
    /// The line itself.
    pub text: String,
}

impl Origin {
    pub(crate) fn new(file: &Path, line: usize, text: &str) -> Self {
        Self { file: file.display().to_string(), line, text: text.trim_end().to_owned() }
    }

    pub(crate) fn error(self, message: impl Into<String>) -> Error {
        Error::Malformed { origin: self, message: message.into() }
    }
}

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

impl Failure {
    pub(crate) fn new(stage: Stage, message: impl Into<String>) -> Self {
        Self { stage, message: message.into(), expectation: None, found: String::new() }
    }

    pub(crate) fn at(self, expectation: &Origin) -> Self {
        Self { expectation: Some(expectation.clone()), ..self }
    }

    pub(crate) fn found(self, found: impl Into<String>) -> Self {
        Self { found: found.into(), ..self }
    }
}

impl From<Error> for Failure {
    fn from(error: Error) -> Self {
        let text = error.to_string();
        let (message, output) = text.split_once('\n').unwrap_or((&text, ""));
        Self::new(Stage::Setup, message).found(output)
    }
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
    /// The remedy for a skip, or the reason that an `xfail:` gives.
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
}

impl Outcome {
    /// That of a cell that did not start.
    pub(crate) fn blank(cell: &Cell, repeat: String) -> Self {
        let named = |(axis, value): (Axis, &str)| (axis.name().to_owned(), value.to_owned());
        Self {
            case: cell.case.name.clone(),
            arch: cell.arch.to_string(),
            compiler: cell.compiler.name.clone(),
            opt: cell.opt.to_string(),
            tracer: cell.tracer.name.clone(),
            setting: cell.setting.choices().map(named).collect(),
            verdict: Verdict::Skip,
            reason: None,
            failure: None,
            blame: None,
            notes: Vec::new(),
            output: String::new(),
            compiler_version: None,
            tracer_version: None,
            machine: None,
            folder: None,
            repeat,
            cached: Some(false),
            times: Times::default(),
        }
    }

    /// The cell's coordinates, for a heading.
    pub fn title(&self) -> String {
        let Self { case, arch, compiler, opt, tracer, .. } = self;
        format!("{case} {arch} {compiler} {opt} {tracer}{}", self.setting_text())
    }

    /// Such as ` linker=lld pie=no`.
    pub(crate) fn setting_text(&self) -> String {
        self.setting.iter().map(|(axis, value)| format!(" {axis}={value}")).collect()
    }
}
