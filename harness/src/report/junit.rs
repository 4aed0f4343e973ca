//! JUnit XML.

use quick_junit::{NonSuccessKind, Report, TestCase, TestCaseStatus, TestSuite};

use super::details::details;
use crate::base::error::Error;
use crate::base::text::printable;
use crate::model::{Outcome, Verdict};

/// The report for `outcomes`. An expected failure counts as a success, with its reason as output.
pub fn junit(outcomes: &[Outcome]) -> Result<String, Error> {
    let mut suite = TestSuite::new("usdt test");
    suite.add_test_cases(outcomes.iter().map(test_case));
    let mut report = Report::new("usdt test");
    report.add_test_suite(suite).to_string().map_err(|error| Error::Other(error.to_string()))
}

/// XML has no way to write control characters, U+FFFE or U+FFFF, so they go as Rust escapes them.
fn xml_text(text: &str) -> String {
    printable(text).replace('\u{fffe}', "\\u{fffe}").replace('\u{ffff}', "\\u{ffff}")
}

fn test_case(outcome: &Outcome) -> TestCase {
    let reason = outcome.reason.clone().unwrap_or_default();
    let mut status = match outcome.verdict {
        Verdict::Pass | Verdict::Xfail => TestCaseStatus::success(),
        Verdict::Fail | Verdict::Xpass => TestCaseStatus::non_success(NonSuccessKind::Failure),
        Verdict::Skip => TestCaseStatus::skipped(),
    };
    status.set_message(xml_text(outcome.failure.as_ref().map_or(&reason, |one| &one.message)));
    status.set_description(xml_text(&details(outcome)));
    let mut case = TestCase::new(xml_text(&outcome.title()), status);
    case.set_classname(xml_text(&outcome.case));
    if outcome.verdict == Verdict::Xfail {
        case.set_system_out(xml_text(&format!("failed as expected: {reason}")));
    }
    if !outcome.warnings.is_empty() {
        case.set_system_err(xml_text(&outcome.warnings.join("\n")));
    }
    case
}
