//! What a tracer leaves untraced, or has doubts about.

use std::fmt;

/// Something that is left untraced, or is in doubt. It prints as `FILE: MESSAGE`.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Problem {
    /// What kind of thing it is.
    pub kind: ProblemKind,
    /// The path of the file that it concerns, if it concerns one.
    pub file: Option<String>,
    /// What is wrong, for people. It may hold names from the file, unescaped.
    pub message: String,
}

/// What a [`Problem`] is about.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum ProblemKind {
    /// A site has no code, as the linker dropped its function and kept its note.
    DeadSite,
    /// A site cannot take a breakpoint: its instruction is no `nop`, or another tracer has changed it.
    UntracedSite,
    /// A site is traced, but may never fire or may give a wrong value.
    DoubtfulSite,
    /// A file, or a note in it, cannot be read or traced.
    UntracedFile,
    /// The program has gone where the tracer cannot follow, so events may be missing.
    Unfollowed,
    /// A breakpoint cannot be removed. The tracer stays to answer it until its process ends or
    /// calls exec, and then returns an error.
    Unrestored,
    /// The program behaves otherwise than it would without a tracer.
    Disturbed,
}

/// Hears of each problem as it is found.
pub(crate) type Warn<'w> = &'w mut dyn FnMut(Problem);

impl Problem {
    pub(crate) fn in_file(kind: ProblemKind, file: &str, message: impl ToString) -> Self {
        Self { kind, file: Some(file.to_owned()), message: message.to_string() }
    }

    pub(crate) fn new(kind: ProblemKind, message: impl ToString) -> Self {
        Self { kind, file: None, message: message.to_string() }
    }

    pub(crate) fn unfollowed(message: impl ToString) -> Self {
        Self::new(ProblemKind::Unfollowed, message)
    }
}

impl fmt::Display for Problem {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match &self.file {
            Some(file) => write!(f, "{file}: {}", self.message),
            None => f.write_str(&self.message),
        }
    }
}
