//! All that is needed to understand and repeat one failure.

use std::fmt::Write;

use crate::base::origin::excerpt;
use crate::base::text::printable;
use crate::model::Outcome;

/// The failure of a cell, safe to print on a terminal. Empty if it has none.
pub fn details(outcome: &Outcome) -> String {
    let Some(failure) = &outcome.failure else { return String::new() };
    let message = format!("stage {}: {}", failure.stage, failure.message);
    let mut text = excerpt(&message, failure.expectation.as_ref(), "expected");
    let folder = outcome.folder.as_ref().map(|folder| folder.display().to_string());
    for (name, value) in [
        ("found", Some(&failure.found)),
        ("blame", outcome.blame.as_ref().map(ToString::to_string).as_ref()),
        ("warnings", Some(&outcome.warnings.join("\n"))),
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
