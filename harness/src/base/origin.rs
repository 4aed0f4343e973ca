//! Points at the line that a message is about.

use std::path::Path;

use annotate_snippets::{AnnotationKind, Group, Level, Renderer, Snippet};
use serde::{Deserialize, Serialize};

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
}

/// `message`, and under it the line that it is about.
pub(crate) fn excerpt(message: &str, origin: Option<&Origin>, label: &str) -> String {
    let Some(origin) = origin else { return message.to_owned() };
    let indent = origin.text.len() - origin.text.trim_start().len();
    let snippet = Snippet::source(&origin.text)
        .path(&origin.file)
        .line_start(origin.line)
        .annotation(AnnotationKind::Primary.span(indent..origin.text.len()).label(label));
    let drawn = Renderer::plain().render(&[Group::with_level(Level::ERROR).element(snippet)]);
    format!("{message}\n{drawn}")
}
