//! Why generating failed.

use std::fmt;
use std::path::{Path, PathBuf};
use std::sync::Arc;

/// Why generating failed. `Debug` prints the message too, as that is what `build.rs` shows.
#[derive(thiserror::Error)]
#[non_exhaustive]
pub enum Error {
    /// Something in a provider file is wrong.
    #[error("{}:{}:{}: {message}\n{}", .at.file, .at.line, .at.column, .at.excerpt())]
    Provider {
        /// Where.
        at: Location,
        /// What.
        message: String,
    },
    /// A file cannot be read or written.
    #[error("cannot {action} {}: {error}", .path.display())]
    File {
        /// `read` or `write`.
        action: &'static str,
        /// Which file.
        path: PathBuf,
        /// Why not.
        error: std::io::Error,
    },
    /// A request that cannot be met, or a tool that failed.
    #[error("{0}")]
    Other(String),
}

pub(crate) type Result<T, E = Error> = std::result::Result<T, E>;

impl fmt::Debug for Error {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        fmt::Display::fmt(self, f)
    }
}

impl Error {
    pub(crate) fn file(action: &'static str, path: &Path) -> impl FnOnce(std::io::Error) -> Self {
        move |error| Self::File { action, path: path.to_owned(), error }
    }
}

/// A place in a provider file.
#[derive(Clone, Debug)]
pub struct Location {
    /// The file's name.
    pub file: Arc<str>,
    /// From 1.
    pub line: usize,
    /// From 1, in characters.
    pub column: usize,
    /// The whole line.
    pub text: Arc<str>,
}

impl Location {
    pub(crate) fn error(&self, message: impl Into<String>) -> Error {
        Error::Provider { at: self.clone(), message: message.into() }
    }

    fn excerpt(&self) -> String {
        const CONTEXT: usize = 120;
        let skipped = self.column.saturating_sub(CONTEXT);
        let shown = self.text.chars().skip(skipped).take(2 * CONTEXT);
        let before = shown.clone().take(self.column - 1 - skipped);
        let indent: String = before.map(|c| if c == '\t' { c } else { ' ' }).collect();
        format!("  {}\n  {indent}^", shown.collect::<String>())
    }
}
