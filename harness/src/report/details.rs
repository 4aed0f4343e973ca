//! All that is needed to understand and repeat one failure.

use std::fmt::Write;

use annotate_snippets::{AnnotationKind, Group, Level, Renderer, Snippet};

use crate::text::printable;
use crate::{Origin, Outcome};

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

/// The failure of a cell, safe to print on a terminal. Empty if it has none.
pub fn details(outcome: &Outcome) -> String {
    let Some(failure) = &outcome.failure else { return String::new() };
    let message = format!("stage {}: {}", failure.stage, failure.message);
    let mut text = excerpt(&message, failure.expectation.as_ref(), "expected");
    let folder = outcome.folder.as_ref().map(|folder| folder.display().to_string());
    for (name, value) in [
        ("found", Some(&failure.found)),
        ("blame", outcome.blame.as_ref().map(ToString::to_string).as_ref()),
        ("notes", Some(&outcome.notes.join("\n"))),
        ("compiler", outcome.compiler_version.as_ref()),
        ("tracer", outcome.tracer_version.as_ref()),
        ("machine", outcome.machine.as_ref()),
        ("folder", folder.as_ref()),
        ("repeat", Some(&outcome.repeat)),
    ] {
        for (index, line) in value.into_iter().flat_map(|value| value.lines()).enumerate() {
            let heading = if index == 0 { format!("{name}:") } else { String::new() };
            let _ = write!(text, "\n{heading:>11} {line}");
        }
    }
    printable(&text).into_owned()
}
