//! Judging: functions of a case's expectations and of what was seen, and of nothing else.

mod blame;
mod events;
mod notes;

use crate::case::{Directive, Kind, Pattern, Xfail, match_all};
use crate::machine::Ran;
use crate::text::abridged;
use crate::tracer::Trace;
use crate::{Failure, Origin, Stage, Verdict};
pub(crate) use blame::{Second, blame};
pub(crate) use events::watches;
pub(crate) use notes::Notes;

/// A cell that checks nothing must not pass.
pub(crate) fn check_expects_something(directives: &[&Directive]) -> Result<(), Failure> {
    let is_expectation = |directive: &&Directive| match &directive.kind {
        Kind::Expect(..) | Kind::Note(..) | Kind::Code(..) => true,
        Kind::Output(pattern) | Kind::Traced(pattern) | Kind::Untraced(pattern) => {
            matches!(pattern, Pattern::One(_))
        }
        Kind::Xfail(xfail) => xfail.stage == Stage::Build,
        _ => false,
    };
    if directives.iter().any(is_expectation) {
        return Ok(());
    }
    Err(Failure::new(
        Stage::Setup,
        "no expectation applies to this cell; add `//@ expect:`, `//@ note:` or `//@ output:`",
    ))
}

/// Checks each `code:` against what `disassemble` gives for its function.
pub(crate) fn check_code(
    directives: &[&Directive],
    disassemble: impl Fn(&str) -> Result<Vec<String>, Failure>,
) -> Result<(), Failure> {
    for directive in directives {
        let Kind::Code(function, patterns) = &directive.kind else { continue };
        let instructions = disassemble(function)?;
        let problem = match instructions[..] {
            [] => format!("the program has no function `{function}`"),
            _ if match_all(patterns, &instructions).is_err() => {
                format!("wrong code in `{function}`")
            }
            _ => continue,
        };
        return Err(Failure::new(Stage::Note, problem)
            .at(&directive.origin)
            .found(abridged(&instructions.join("\n"))));
    }
    Ok(())
}

pub(crate) fn check_untraced(directives: &[&Directive], ran: &Ran) -> Result<(), Failure> {
    let patterns =
        patterns(
            directives,
            |kind| if let Kind::Untraced(pattern) = kind { Some(pattern) } else { None },
        );
    check_program(Stage::Run, "the untraced program", ran, &patterns)
}

pub(crate) fn check_traced(
    directives: &[&Directive],
    notes: &Notes,
    trace: &Trace,
) -> Result<(), Failure> {
    let printed =
        patterns(
            directives,
            |kind| if let Kind::Traced(pattern) = kind { Some(pattern) } else { None },
        );
    check_program(Stage::Trace, "the traced program", &trace.program, &printed)?;
    events::check_events(directives, notes, &trace.events)?;
    let output =
        patterns(
            directives,
            |kind| if let Kind::Output(pattern) = kind { Some(pattern) } else { None },
        );
    check_lines(Stage::Events, "bpftrace", &output, &trace.output)
}

/// What the tracer reported, for a person to read.
pub(crate) fn output(directives: &[&Directive], notes: &Notes, trace: &Trace) -> String {
    abridged(
        &[events::listing(directives, notes, &trace.events), trace.output.clone()]
            .concat()
            .join("\n"),
    )
}

fn patterns<'a>(
    directives: &[&'a Directive],
    select: fn(&Kind) -> Option<&Pattern>,
) -> Vec<(&'a Origin, &'a Pattern)> {
    directives
        .iter()
        .filter_map(|directive| Some((&directive.origin, select(&directive.kind)?)))
        .collect()
}

fn check_program(
    stage: Stage,
    who: &str,
    ran: &Ran,
    patterns: &[(&Origin, &Pattern)],
) -> Result<(), Failure> {
    if let Some(complaint) = ran.complaint() {
        return Err(Failure::new(stage, format!("{who} {complaint}")).found(ran.printed()));
    }
    if patterns.is_empty() {
        return Ok(());
    }
    let lines: Vec<_> =
        String::from_utf8_lossy(&ran.stdout).lines().map(|line| line.trim().to_owned()).collect();
    check_lines(stage, who, patterns, &lines)
}

fn check_lines(
    stage: Stage,
    who: &str,
    patterns: &[(&Origin, &Pattern)],
    lines: &[String],
) -> Result<(), Failure> {
    let Err(mismatch) = match_all(patterns.iter().map(|(_, pattern)| *pattern), lines) else {
        return Ok(());
    };
    let problem = if mismatch.pattern == patterns.len() {
        "printed an extra line"
    } else {
        "printed no such line here"
    };
    let found = if mismatch.item == lines.len() {
        "no further line".to_owned()
    } else {
        abridged(&lines[mismatch.item..].join("\n"))
    };
    let expectation =
        patterns.get(mismatch.pattern).or(patterns.last()).map(|(origin, _)| (*origin).clone());
    Err(Failure { expectation, ..Failure::new(stage, format!("{who} {problem}")).found(found) })
}

pub(crate) fn xfails<'a>(
    directives: &[&'a Directive],
) -> impl Iterator<Item = (&'a Origin, &'a Xfail)> {
    directives.iter().filter_map(|directive| match &directive.kind {
        Kind::Xfail(xfail) => Some((&directive.origin, xfail)),
        _ => None,
    })
}

/// The verdict on a cell that ended with `result`, the reason of its `xfail:`, and what to show.
pub(crate) fn verdict(
    directives: &[&Directive],
    result: Result<(), Failure>,
) -> (Verdict, Option<String>, Option<Failure>) {
    let first = xfails(directives).next();
    let Err(mut failure) = result else {
        let Some((origin, xfail)) = first else { return (Verdict::Pass, None, None) };
        let failure =
            Failure::new(xfail.stage, "unexpected pass: narrow or remove this `xfail:`").at(origin);
        return (Verdict::Xpass, Some(xfail.reason.clone()), Some(failure));
    };
    let shows = |symptom: &regex::Regex| {
        symptom.is_match(&failure.message) || symptom.is_match(&failure.found)
    };
    let foretold = xfails(directives).find(|(_, xfail)| {
        xfail.stage == failure.stage && xfail.symptom.as_ref().is_none_or(shows)
    });
    if let Some((_, xfail)) = foretold {
        return (Verdict::Xfail, Some(xfail.reason.clone()), Some(failure));
    }
    if let Some((origin, _)) = first.filter(|_| failure.stage != Stage::Setup) {
        failure.message +=
            &format!(", which is not what the `xfail:` at line {} describes", origin.line);
    }
    (Verdict::Fail, None, Some(failure))
}
