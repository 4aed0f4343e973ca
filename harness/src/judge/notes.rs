//! Compares a program's notes and code with what a case says of them.

use std::collections::{BTreeMap, HashSet};

use usdt_notes::Slot;
use usdt_notes::check::FaultKind;

use super::expected::{by_slot, expected};
use crate::base::text::abridged;
use crate::case::{Directive, Expectation, Kind, Value, match_all};
use crate::model::{Cause, FilePart, NoteMismatch, Notes, ProbeName, ProbePattern, Problem};

/// Every `note:` must match a site, and every site of such a probe must match a `note:`. Any probe
/// that a directive names must exist, with as many arguments as its `expect:` has values.
pub(crate) fn check_notes(directives: &[&Directive], notes: &Notes) -> Result<(), Problem> {
    let is_tolerated = directives.iter().any(|one| matches!(one.kind, Kind::TolerateDeadSites));
    if let Some(dead) = notes.finding(&[FaultKind::DeadSite]).filter(|_| !is_tolerated) {
        return Err(Problem::new(Cause::DeadSite(dead.clone().into())));
    }
    let mut by_probe: BTreeMap<_, Vec<_>> = BTreeMap::new();
    for directive in directives {
        if let Some(probe) = probe_of(&directive.kind) {
            by_probe.entry(probe).or_default().push(&directive.kind);
        }
    }
    let mut seen = HashSet::new();
    for Directive { origin, kind, .. } in directives {
        if let Some(absent) = absent_probe(kind, notes) {
            let problem = Problem::new(Cause::NoSuchProbe(absent));
            return Err(problem.at(origin).found(notes.listing().join("\n")));
        }
        let Some(probe) = probe_of(kind) else { continue };
        // That the directives of one kind cover every site is checked once, with the first.
        let is_first = seen.insert((probe, std::mem::discriminant(kind)));
        check_probe(probe, kind, is_first.then(|| &by_probe[probe][..]), notes)
            .map_err(|problem| problem.at(origin))?;
    }
    expected(directives, notes).map(drop)
}

/// Checks each `code:`. `code` has the instructions of each function that the program has.
pub(crate) fn check_code(
    directives: &[&Directive],
    code: &BTreeMap<&str, Vec<String>>,
) -> Result<(), Problem> {
    for directive in directives {
        let Kind::Code(function, patterns) = &directive.kind else { continue };
        let instructions = code.get(function.as_str()).map_or(&[][..], Vec::as_slice);
        let cause = match instructions {
            [] => Cause::NoSuchFunction(function.clone()),
            _ if match_all(patterns, instructions).is_err() => Cause::WrongCode(function.clone()),
            _ => continue,
        };
        let found = abridged(&instructions.join("\n"));
        return Err(Problem::new(cause).at(&directive.origin).found(found));
    }
    Ok(())
}

/// The probe whose arguments a directive describes.
fn probe_of(kind: &Kind) -> Option<&ProbeName> {
    match kind {
        Kind::Note(probe, _) | Kind::Expect(Expectation { probe, .. }) => Some(probe),
        _ => None,
    }
}

/// What a directive names and the program lacks. A wildcard in `unattached:` need match nothing.
fn absent_probe(kind: &Kind, notes: &Notes) -> Option<String> {
    let probe = match kind {
        Kind::Bpftrace(clause) => {
            let mut points = clause.attach_points().iter();
            let point = points.find(|point| point.matches(notes).next().is_none())?;
            let is_in_a_file = matches!(point.file, FilePart::Named(_));
            return Some(if is_in_a_file { &point.written } else { &point.after_file }.clone());
        }
        Kind::Unattached(ProbePattern::One(probe)) => probe,
        _ => probe_of(kind)?,
    };
    (!notes.specs.contains_key(probe)).then(|| probe.to_string())
}

/// Checks one directive, and that `all`, the directives for the same probe, cover its sites.
fn check_probe(
    probe: &ProbeName,
    kind: &Kind,
    all: Option<&[&Kind]>,
    notes: &Notes,
) -> Result<(), Problem> {
    let specs = &notes.specs[probe];
    let is_described = |spec: &String| {
        all.is_none_or(|all| {
            all.iter().any(
                |kind| matches!(kind, Kind::Note(_, pattern) if pattern.matches(spec, notes.abi)),
            )
        })
    };
    let is_expected = |site: Vec<Slot<'_>>| {
        all.is_none_or(|all| {
            all.iter().any(|kind| matches!(kind, Kind::Expect(one) if fits(one, &site, notes)))
        })
    };
    let mismatch = match kind {
        Kind::Note(_, pattern) if !specs.iter().any(|spec| pattern.matches(spec, notes.abi)) => {
            NoteMismatch::NoSiteMatches
        }
        Kind::Note(..) if !specs.iter().all(is_described) => NoteMismatch::SiteNotDescribed,
        Kind::Expect(one) if !notes.sites_of(probe).any(|site| fits(one, &site, notes)) => {
            NoteMismatch::NoSiteFits
        }
        // A tracer does not say which site fired, so a longer one would pass for a shorter.
        Kind::Expect(..) if !notes.sites_of(probe).all(is_expected) => {
            NoteMismatch::SiteNotExpected
        }
        _ => return Ok(()),
    };
    let found: Vec<_> = specs.iter().map(|spec| format!("{probe} {spec}")).collect();
    Err(Problem::new(Cause::WrongNote(probe.clone(), mismatch)).found(found.join("\n")))
}

/// A line by name may leave out any argument, so it fits every site.
fn fits(expectation: &Expectation, site: &[Slot<'_>], notes: &Notes) -> bool {
    let Some(values) = by_slot(expectation, notes) else { return true };
    values.len() == site.len()
        && values.iter().zip(site).all(|(value, slot)| match (value, slot.layout) {
            (Value::Inline(fields), Some(layout)) => {
                let size = fields.laid_out(notes.abi).padded_size();
                [size, size.max(notes.abi.narrowest_slot())].contains(&(layout.size as usize))
            }
            _ => true,
        })
}
