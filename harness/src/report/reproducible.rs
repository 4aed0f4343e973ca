//! Reports that are the same from run to run, when `SOURCE_DATE_EPOCH` asks for that.

use std::sync::LazyLock;

use regex::Regex;

use crate::model::{Outcome, must_be_reproducible};

/// The outcome as JSON, JUnit and HTML should have it: if wanted, without what belongs to one run.
pub fn for_report(outcome: &Outcome) -> Outcome {
    static OF_ONE_RUN: LazyLock<Regex> = LazyLock::new(|| {
        let scratch = r"(usdt-test-|usdt-cases-|job-|rlib-|/rustc|/cc|/\.tmp)[A-Za-z0-9]{6}\b";
        Regex::new(&format!(r"{scratch}|(thread '[^']*' \(|process |LWP |Thread 0x)[0-9a-f]+"))
            .expect("it is valid")
    });
    let mut outcome = outcome.clone();
    if must_be_reproducible() {
        (outcome.folder, outcome.cached) = (None, None);
        let failure = outcome.failure.iter_mut().flat_map(|failure| {
            let file = failure.expectation.as_mut().map(|origin| &mut origin.file);
            [&mut failure.message, &mut failure.found].into_iter().chain(file)
        });
        let blame = outcome.blame.iter_mut().map(|blame| &mut blame.reason);
        for text in failure.chain(blame).chain([&mut outcome.repeat]).chain(&mut outcome.warnings) {
            *text = OF_ONE_RUN.replace_all(text, "$1$2...").into_owned();
        }
    }
    outcome
}
