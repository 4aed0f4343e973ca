//! Whose fault a failure is.

use super::Notes;
use crate::{Blame, Culprit, Failure, Stage};

/// What the built-in tracer makes of the same program and the same expectations.
pub(crate) enum Second {
    Agrees,
    Disagrees(Failure),
    NotAsked,
}

pub(crate) fn blame(failure: &Failure, second: &Second, notes: &Notes) -> Option<Blame> {
    let blame = |culprit, reason: &str| Some(Blame { culprit, reason: reason.to_owned() });
    let finding = |codes: &[&str]| {
        let found = notes.findings.iter().find(|finding| codes.contains(&finding.code));
        found.map(|finding| format!("{}: {}", finding.probe, finding.message))
    };
    let dead_site = finding(&["dead-site", "not-a-nop"]);
    if failure.stage == Stage::Note {
        return blame(Culprit::Note, &dead_site?);
    }
    if !matches!(failure.stage, Stage::Attach | Stage::Trace | Stage::Events) {
        return None;
    }
    // A semaphore that stays 0 costs events or output, and changes no value. The built-in tracer
    // writes to one directly, so it can succeed where the kernel cannot.
    let is_value = failure.message.starts_with("wrong value");
    let semaphore = finding(&["semaphore-page", "semaphore-invalid"]).filter(|_| !is_value);
    let is_refusal = failure.stage == Stage::Attach;
    match (second, semaphore, dead_site) {
        (Second::Disagrees(second), ..) if second.stage == Stage::Setup => None,
        (Second::Disagrees(second), None, _) => {
            let found = second.found.lines().next().unwrap_or_default();
            let reason = format!(
                "the built-in tracer cannot read what is expected from it either, unless the case is wrong: {found}"
            );
            blame(Culprit::Note, &reason)
        }
        (_, Some(semaphore), _) => blame(Culprit::Link, &semaphore),
        (_, _, Some(dead_site)) if is_refusal => blame(Culprit::Note, &dead_site),
        (Second::Agrees, ..) => blame(
            Culprit::Tracer,
            "the note is right: the built-in tracer reads what is expected from the same binary",
        ),
        (Second::NotAsked, ..) => None,
    }
}
