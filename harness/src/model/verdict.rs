//! How a cell is judged, and the stages that it goes through.

use std::fmt;

use serde::{Deserialize, Serialize};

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
    /// A tool that the profile does not require is missing, or the tracer cannot observe the case.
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
