//! JUnit XML.

use quick_junit::{NonSuccessKind, Report, TestCase, TestCaseStatus, TestSuite};

use super::details::details;
use crate::base::error::Error;
use crate::model::{Outcome, Verdict};

/// The report for `outcomes`. An expected failure counts as a success, with its reason as output.
pub fn junit(outcomes: &[Outcome]) -> Result<String, Error> {
    let mut suite = TestSuite::new("usdt test");
    suite.add_test_cases(outcomes.iter().map(test_case));
    let mut report = Report::new("usdt test");
    report.add_test_suite(suite).to_string().map_err(|error| Error::Other(error.to_string()))
}

fn test_case(outcome: &Outcome) -> TestCase {
    let reason = outcome.reason.clone().unwrap_or_default();
    let mut status = match outcome.verdict {
        Verdict::Pass | Verdict::Xfail => TestCaseStatus::success(),
        Verdict::Fail | Verdict::Xpass => TestCaseStatus::non_success(NonSuccessKind::Failure),
        Verdict::Skip => TestCaseStatus::skipped(),
    };
    status
        .set_message(outcome.failure.as_ref().map_or(&reason, |failure| &failure.message).as_str());
    status.set_description(details(outcome));
    let mut case = TestCase::new(outcome.title(), status);
    case.set_classname(outcome.case.as_str());
    if outcome.verdict == Verdict::Xfail {
        case.set_system_out(format!("failed as expected: {reason}"));
    }
    case
}
