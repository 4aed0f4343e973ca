//! Compares a program's notes and code with what a case says of them.

use std::collections::{BTreeMap, HashSet};

use usdt_notes::Slot;
use usdt_notes::check::FaultKind;

use crate::base::text::abridged;
use crate::case::{Directive, Kind, Value, match_all};
use crate::model::{Cause, Clause, NoteMismatch, Notes, ProbeName, Problem};

/// Every `note:` must match a site, and every site of such a probe must match a `note:`. Any probe
/// that a directive names must exist, with as many arguments as its `expect:` has values.
pub(crate) fn check_notes(directives: &[&Directive], notes: &Notes) -> Result<(), Problem> {
    let is_tolerated = directives.iter().any(|one| matches!(one.kind, Kind::TolerateDeadSites));
    if let Some(dead) = notes.finding(&[FaultKind::DeadSite]).filter(|_| !is_tolerated) {
        return Err(Problem::new(Cause::DeadSite(dead.clone().into())));
    }
    let mut by_probe: BTreeMap<_, Vec<_>> = BTreeMap::new();
    for directive in directives {
        for probe in probes_of(&directive.kind) {
            by_probe.entry(probe).or_default().push(&directive.kind);
        }
    }
    let mut seen = HashSet::new();
    for directive in directives {
        for probe in probes_of(&directive.kind) {
            // That the directives of one kind cover every site is checked once, with the first.
            let is_first = seen.insert((probe, std::mem::discriminant(&directive.kind)));
            check_probe(probe, &directive.kind, is_first.then(|| &by_probe[probe][..]), notes)
                .map_err(|problem| problem.at(&directive.origin))?;
        }
    }
    Ok(())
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

fn probes_of(kind: &Kind) -> &[ProbeName] {
    match kind {
        Kind::Note(probe, _) | Kind::Expect(probe, _) | Kind::Unattached(probe) => {
            std::slice::from_ref(probe)
        }
        Kind::Bpftrace(Clause::Probes(probes, _)) => probes,
        _ => &[],
    }
}

/// Checks one directive, and that `all`, the directives for the same probe, cover its sites.
fn check_probe(
    probe: &ProbeName,
    kind: &Kind,
    all: Option<&[&Kind]>,
    notes: &Notes,
) -> Result<(), Problem> {
    let Some(specs) = notes.specs.get(probe) else {
        let absent = Problem::new(Cause::NoSuchProbe(probe.clone()));
        return Err(absent.found(notes.listing().join("\n")));
    };
    let is_described = |spec: &String| {
        all.is_none_or(|all| {
            all.iter().any(|kind| matches!(kind, Kind::Note(_, pattern) if pattern.matches(spec)))
        })
    };
    let is_expected = |site: Vec<Slot<'_>>| {
        all.is_none_or(|all| {
            all.iter().any(|kind| matches!(kind, Kind::Expect(_, values) if fit(values, &site)))
        })
    };
    let mismatch = match kind {
        Kind::Note(_, pattern) if !specs.iter().any(|spec| pattern.matches(spec)) => {
            NoteMismatch::NoSiteMatches
        }
        Kind::Note(..) if !specs.iter().all(is_described) => NoteMismatch::SiteNotDescribed,
        Kind::Expect(_, values) if !notes.sites_of(probe).any(|site| fit(values, &site)) => {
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

fn fit(values: &[Value], site: &[Slot<'_>]) -> bool {
    values.len() == site.len()
        && values.iter().zip(site).all(|(value, slot)| match (value, slot.layout) {
            (Value::Inline(fields), Some(layout)) => fields.padded_size() == layout.size as usize,
            _ => true,
        })
}
