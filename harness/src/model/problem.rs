//! Why a cell does not pass, as data. Only a report turns it into words, as a [`Failure`].

use std::process::ExitStatus;

use super::notes::Finding;
use super::outcome::Failure;
use super::probe::ProbeName;
use super::program::BadExit;
use super::verdict::Stage;
use crate::base::error::Error;
use crate::base::origin::Origin;

#[derive(Clone, Debug, PartialEq)]
pub(crate) struct Problem {
    pub cause: Cause,
    /// The expectation that was not met.
    pub expectation: Option<Box<Origin>>,
    /// What came instead: events, or a tool's output.
    pub found: String,
}

#[derive(Clone, Debug, PartialEq)]
pub(crate) enum Cause {
    /// The harness or one of its tools broke down, as the text says.
    Breakdown(String),
    /// A required profile lacks a tool. The text says how to get it.
    MissingTool(String),
    NoExpectation,
    /// The tracer cannot see all that the program does, for this reason. The cell is skipped.
    Unobservable(String),
    /// The program needs this version of this library, and the guest's is older.
    GuestLibraryTooOld {
        library: String,
        version: String,
    },
    ProviderRefused,
    /// A compiler or linker ended with this status, or ran out of time.
    BuildFailed(Option<ExitStatus>),
    UnreadableNote(String),
    DeadSite(Box<Finding>),
    /// The name or the pattern is as the case has it.
    NoSuchProbe(String),
    /// An `expect:` by name does not fit the probe's names and types, as the text says.
    WrongArgument(ProbeName, String),
    WrongNote(ProbeName, NoteMismatch),
    NoSuchFunction(String),
    WrongCode(String),
    UntracedExit(BadExit),
    TracedExit(BadExit),
    ExtraLine(Printer),
    MissingLine(Printer),
    /// The events first depart from the expected ones at `position`, counted from 0.
    Events {
        mismatch: EventMismatch,
        position: usize,
        expected: usize,
        seen: usize,
    },
    /// The tracer of this name did not see the run through.
    Tracer(&'static str, TracerFault),
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum NoteMismatch {
    NoSiteMatches,
    SiteNotDescribed,
    NoSiteFits,
    SiteNotExpected,
}

/// Whose lines a list of patterns is for.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Printer {
    UntracedProgram,
    TracedProgram,
    Clauses,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub(crate) enum EventMismatch {
    Missing,
    Replaced,
    ExtraAtEnd,
    ExtraBefore,
    /// The argument goes by its name, or as `argN`.
    WrongValue(String),
    OtherProbe,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum TracerFault {
    DoesNotStart,
    /// It exited, with status 0 if there is no bad one.
    EndedBeforeAttaching(Option<BadExit>),
    Refuses,
    StoppedWithError,
    CannotList(BadExit),
    /// It was still running at its deadline.
    Hung(BadExit),
    Died(BadExit),
    ExitedEarly,
    LostEvents,
    UnreadableRecord,
}

impl Problem {
    pub fn new(cause: Cause) -> Self {
        Self { cause, expectation: None, found: String::new() }
    }

    pub fn breakdown(message: impl Into<String>) -> Self {
        Self::new(Cause::Breakdown(message.into()))
    }

    pub fn at(self, expectation: &Origin) -> Self {
        Self { expectation: Some(Box::new(expectation.clone())), ..self }
    }

    pub fn found(self, found: impl Into<String>) -> Self {
        Self { found: found.into(), ..self }
    }

    pub fn is_unobservable(&self) -> bool {
        matches!(self.cause, Cause::Unobservable(_))
    }

    /// Whether a deadline has ended the tracer or the program that it traced.
    pub fn ran_out_of_time(&self) -> bool {
        use TracerFault::*;
        match self.cause {
            Cause::TracedExit(exit)
            | Cause::Tracer(_, EndedBeforeAttaching(Some(exit)))
            | Cause::Tracer(_, CannotList(exit) | Hung(exit) | Died(exit)) => {
                exit.may_be_deadline()
            }
            _ => false,
        }
    }

    pub fn stage(&self) -> Stage {
        use TracerFault::*;
        match &self.cause {
            Cause::Breakdown(_)
            | Cause::MissingTool(_)
            | Cause::NoExpectation
            | Cause::Unobservable(_)
            | Cause::GuestLibraryTooOld { .. } => Stage::Setup,
            Cause::ProviderRefused | Cause::BuildFailed(_) => Stage::Build,
            Cause::UnreadableNote(_)
            | Cause::DeadSite(_)
            | Cause::NoSuchProbe(_)
            | Cause::WrongArgument(..)
            | Cause::WrongNote(..)
            | Cause::NoSuchFunction(_)
            | Cause::WrongCode(_) => Stage::Note,
            Cause::UntracedExit(_) => Stage::Run,
            Cause::TracedExit(_) => Stage::Trace,
            Cause::ExtraLine(printer) | Cause::MissingLine(printer) => match printer {
                Printer::UntracedProgram => Stage::Run,
                Printer::TracedProgram => Stage::Trace,
                Printer::Clauses => Stage::Events,
            },
            Cause::Events { .. } => Stage::Events,
            Cause::Tracer(_, fault) => match fault {
                DoesNotStart | Hung(_) => Stage::Setup,
                EndedBeforeAttaching(_) | Refuses | StoppedWithError | CannotList(_) => {
                    Stage::Attach
                }
                Died(_) | ExitedEarly | LostEvents | UnreadableRecord => Stage::Trace,
            },
        }
    }

    pub fn to_failure(&self) -> Failure {
        Failure {
            stage: self.stage(),
            message: self.cause.to_string(),
            expectation: self.expectation.as_deref().cloned(),
            found: self.found.clone(),
        }
    }
}

impl From<Error> for Problem {
    fn from(error: Error) -> Self {
        let text = error.to_string();
        let (message, output) = text.split_once('\n').unwrap_or((&text, ""));
        Self::breakdown(message).found(output)
    }
}

impl From<Error> for Failure {
    fn from(error: Error) -> Self {
        Problem::from(error).to_failure()
    }
}
