//! What a tracer tells its listener.

use std::process::ExitStatus;

use crate::event::Hit;
use crate::problem::Problem;

/// News from a [`Tracer`](crate::Tracer).
#[derive(Debug)]
#[non_exhaustive]
pub enum Notice<'a> {
    /// A probe has fired. Its thread waits until the closure returns.
    Hit(Hit<'a>),
    /// From now on, this many sites are traced in a file that a process has loaded.
    Armed {
        /// The file.
        path: &'a str,
        /// How many sites.
        sites: usize,
    },
    /// All that the process had loaded at the start is traced.
    Ready {
        /// The process; of several, the first.
        pid: u32,
    },
    /// The text of the [`Problem`](Self::Problem) just before it, for people. It may hold names
    /// from the file, unescaped.
    Warning(&'a str),
    /// Some hundredths of a second have passed, in which nothing else may have happened.
    Idle,
    /// Something is left untraced, or is in doubt.
    Problem(&'a Problem),
    /// The process that was started or attached to has ended. Tracing goes on while any that it
    /// started runs, unless the closure now returns `false`, which leaves those running untraced.
    #[non_exhaustive]
    Exited {
        /// What [`Ending::Exited`] will hold.
        status: ExitStatus,
    },
    /// These children were running before we attached, and are not traced.
    #[non_exhaustive]
    LeftOut {
        /// Their ids.
        children: &'a [u32],
    },
}

/// How tracing ended.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Ending {
    /// The process has ended. So have those that it started, unless the closure asked to stop.
    Exited(ExitStatus),
    /// The closure asked for it, and the process with this id runs on.
    Detached(u32),
}

pub(crate) type Listener<'l> = &'l mut (dyn FnMut(Notice<'_>) -> bool + Send);

/// Gives `tell` the two notices of a problem: the typed one, and then its text.
pub(crate) fn report(problem: &Problem, mut tell: impl FnMut(Notice<'_>)) {
    tell(Notice::Problem(problem));
    tell(Notice::Warning(&problem.to_string()));
}
