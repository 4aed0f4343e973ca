//! Faults in what a site says of its probe and its arguments.

use std::cell::LazyCell;

use super::fault::Fault;
use super::kind::{FaultKind, Severity};
use super::naming::{Names, listed};
use super::quirk::Quirk;
use super::support::{Measurements, TOO_MANY};
use crate::read::Site;

/// Current tracers read this many arguments. Older ones still give the first few.
const PORTABLE_COUNT: usize = 12;

pub(super) fn faults<'a>(site: &Site<'a>, table: &Measurements<'_>) -> Vec<Fault<'a>> {
    let (mut faults, names) =
        (Vec::from_iter(odd_name(site, table)), LazyCell::new(|| Names::of(site)));
    for (index, slot) in site.slots().enumerate() {
        for quirk in Quirk::of(&slot, site.spec) {
            let tracers = table.of_quirk(quirk);
            if tracers.is_empty() {
                continue;
            }
            let ((kind, problem, remedy), argument) =
                (quirk.advice(&slot, site.word_size()), names.argument(index));
            let is_unmeasured = table.lacks(quirk);
            let doubt = if is_unmeasured { ", a form that no tracer has been run on" } else { "" };
            let message = format!("{argument}, `{slot}`, {problem}{doubt}");
            faults.push(Fault {
                arguments: vec![argument],
                is_for_everyone: is_unmeasured || quirk == Quirk::Unparsed,
                ..Fault::error(kind, message, remedy, tracers)
            });
        }
    }
    faults.extend(no_parser(site, table));
    faults.extend(count(site, table));
    faults.extend(misfit(site, table));
    faults
}

fn odd_name<'a>(site: &Site<'a>, table: &Measurements<'_>) -> Option<Fault<'a>> {
    let is_odd = |name: &str| name.chars().any(|c| !c.is_ascii_alphanumeric() && c != '_');
    (is_odd(site.provider) || is_odd(site.name)).then(|| {
        let message = "its name is not a C identifier".to_owned();
        let remedy = "use only letters, digits and `_`";
        Fault::error(FaultKind::OddName, message, remedy, table.of_common_fault("dashed name"))
    })
}

fn no_parser<'a>(site: &Site<'a>, table: &Measurements<'_>) -> Option<Fault<'a>> {
    site.slots().next()?;
    let message =
        format!("it has arguments, and not every tracer reads any on {}", site.architecture?);
    let remedy = "use another tracer; for bpftrace, `usdt script` reads them without its parser";
    Some(Fault::error(FaultKind::NoParser, message, remedy, table.chosen_without_parser()))
}

fn count<'a>(site: &Site<'a>, table: &Measurements<'_>) -> Option<Fault<'a>> {
    let count = site.slots().count();
    let (least, row) =
        TOO_MANY.into_iter().rfind(|&(least, row)| count >= least && table.has_row(row))?;
    let first_unread = table.readable_slots().min(least - 1);
    let names = Names::of(site);
    let arguments = Vec::from_iter((first_unread..count).map(|slot| names.argument(slot)));
    let message =
        format!("it has {count} arguments, and the last cannot be read: {}", listed(&arguments));
    let remedy = "put the arguments that matter first, or pass the address of a struct";
    Some(Fault {
        severity: if count > PORTABLE_COUNT { Severity::Error } else { Severity::Warning },
        arguments,
        ..Fault::error(FaultKind::ArgCount, message, remedy, table.of_fault(row))
    })
}

/// [`Site::parameters`] passes over a signature that takes more or fewer slots than the site has.
fn misfit<'a>(site: &Site<'a>, table: &Measurements<'_>) -> Option<Fault<'a>> {
    let signature = site.signature?;
    if signature.parameters().map(|one| one.slots).sum::<usize>() == site.slots().count() {
        return None;
    }
    let message = format!("its names and types, `{signature}`, do not fit `{}`", site.spec);
    let remedy = "rebuild: a tool has rewritten one of the two notes";
    Some(Fault::advice(FaultKind::TypesLost, message, remedy, table))
}
