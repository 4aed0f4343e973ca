//! Why tracing cannot start, or go on.

use std::io;

/// Why tracing cannot start, or go on.
#[derive(Debug, thiserror::Error)]
#[non_exhaustive]
pub enum Error {
    /// The command could not be started.
    #[error("cannot run {program}: {error}")]
    Start {
        /// Its program.
        program: String,
        /// Why not.
        error: io::Error,
    },
    /// The system refused a step.
    #[error("cannot {action}: {error}")]
    System {
        /// The step.
        action: String,
        /// What the system said, and the likely cause.
        error: io::Error,
    },
}

pub(crate) type Result<T, E = Error> = std::result::Result<T, E>;

/// Says which step an I/O error belongs to.
pub(crate) trait During<T> {
    fn during(self, action: impl ToString) -> Result<T>;
}

impl<T> During<T> for io::Result<T> {
    fn during(self, action: impl ToString) -> Result<T> {
        self.map_err(|error| Error::System { action: action.to_string(), error })
    }
}
