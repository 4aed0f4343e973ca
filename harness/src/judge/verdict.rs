//! Turns how a cell ended into its verdict, given its `xfail:` lines.

use crate::base::origin::Origin;
use crate::case::{Directive, Kind, Xfail};
use crate::model::{Cause, Failure, Problem, Stage, Verdict};

pub(crate) struct Judgement {
    pub verdict: Verdict,
    /// The reason for a skip, or the one that the `xfail:` gives.
    pub reason: Option<String>,
    pub failure: Option<Failure>,
}

/// A cell that checks nothing must not pass.
pub(crate) fn check_expects_something(directives: &[&Directive]) -> Result<(), Problem> {
    if directives.iter().any(|directive| directive.is_expectation()) {
        Ok(())
    } else {
        Err(Problem::new(Cause::NoExpectation))
    }
}

pub(crate) fn xfails<'a>(
    directives: &[&'a Directive],
) -> impl Iterator<Item = (&'a Origin, &'a Xfail)> {
    directives.iter().filter_map(|directive| match &directive.kind {
        Kind::Xfail(xfail) => Some((&directive.origin, xfail)),
        _ => None,
    })
}

pub(crate) fn judgement(directives: &[&Directive], result: &Result<(), Problem>) -> Judgement {
    match (result, xfails(directives).next()) {
        (Ok(()), None) => Judgement { verdict: Verdict::Pass, reason: None, failure: None },
        (Ok(()), Some((origin, xfail))) => Judgement {
            verdict: Verdict::Xpass,
            reason: Some(xfail.reason.clone()),
            failure: Some(Failure {
                stage: xfail.stage,
                message: "unexpected pass: narrow or remove this `xfail:`".to_owned(),
                expectation: Some(origin.clone()),
                found: String::new(),
            }),
        },
        (Err(problem), _) if problem.is_unobservable() => Judgement {
            verdict: Verdict::Skip,
            reason: Some(problem.cause.to_string()),
            failure: None,
        },
        (Err(problem), _) => of_failure(directives, problem.to_failure()),
    }
}

fn of_failure(directives: &[&Directive], mut failure: Failure) -> Judgement {
    let shows = |symptom: &regex::Regex| {
        symptom.is_match(&failure.message) || symptom.is_match(&failure.found)
    };
    let foretold = xfails(directives).find(|(_, xfail)| {
        xfail.stage == failure.stage && xfail.symptom.as_ref().is_none_or(shows)
    });
    if let Some((_, xfail)) = foretold {
        let reason = Some(xfail.reason.clone());
        return Judgement { verdict: Verdict::Xfail, reason, failure: Some(failure) };
    }
    if let Some((origin, _)) = xfails(directives).next().filter(|_| failure.stage != Stage::Setup) {
        failure.message +=
            &format!(", which is not what the `xfail:` at line {} describes", origin.line);
    }
    Judgement { verdict: Verdict::Fail, reason: None, failure: Some(failure) }
}
