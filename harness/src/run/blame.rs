//! Finds out whose fault it is that a tracer disagrees with a case, by asking the built-in one.

use std::sync::Arc;
use std::time::Duration;

use super::building::Built;
use super::live::Live;
use super::session::Session;
use super::tracing::{self, Order};
use crate::case::{Directive, Facts, Kind};
use crate::judge::{self, Second};
use crate::matrix::{Tracer, TracerFamily};
use crate::tools::Station;
use crate::tracer::Request;
use crate::{Blame, Failure, Stage};

pub(super) struct Suspect<'a> {
    pub cell: &'a Live<'a>,
    pub built: &'a Built<'a>,
    pub failure: &'a Failure,
}

/// The blame for each suspect, if it can be told, and the time that this took.
pub(super) fn assign(
    session: &Session<'_>,
    suspects: &[Suspect<'_>],
) -> Vec<(Option<Blame>, Duration)> {
    let Some(first) = suspects.first() else { return Vec::new() };
    let station = session.tools.tracer(&Tracer::builtin(), first.cell.cell.arch).ok();
    let questions: Vec<_> =
        suspects.iter().map(|suspect| suspect.question(station.as_ref()?)).collect();
    let (orders, expectations): (Vec<_>, Vec<_>) = questions.into_iter().map(Option::unzip).unzip();
    let mut answers =
        tracing::serve(session, &Vec::from_iter(orders.into_iter().flatten())).into_iter();
    let blame = |(suspect, directives): (&Suspect<'_>, Option<Vec<&Directive>>)| {
        let Suspect { cell, built, failure } = *suspect;
        let (second, time) =
            match directives.and_then(|directives| Some((directives, answers.next()?))) {
                Some((directives, (trace, time))) => {
                    let result = trace
                        .and_then(|trace| judge::check_traced(&directives, &built.notes, &trace));
                    (result.map_or_else(Second::Disagrees, |()| Second::Agrees), time)
                }
                None if cell.cell.tracer.family == TracerFamily::Builtin => {
                    (Second::Disagrees(failure.clone()), Duration::ZERO)
                }
                None => (Second::NotAsked, Duration::ZERO),
            };
        (judge::blame(failure, &second, &built.notes), time)
    };
    suspects.iter().zip(expectations).map(blame).collect()
}

impl<'a> Suspect<'a> {
    /// What to ask, and what is expected of the answer: the cell's own `expect:` and `traced:`.
    fn question(&self, station: &'a Arc<Station>) -> Option<(Order<'a>, Vec<&'a Directive>)> {
        let Self { cell, built, failure } = *self;
        let is_shared = |directive: &&Directive| {
            matches!(directive.kind, Kind::Expect(..) | Kind::Traced(_) | Kind::Unattached(_))
        };
        let facts: Facts<'_> = cell.facts();
        let directives: Vec<_> =
            cell.cell.case.directives(facts).into_iter().filter(is_shared).collect();
        let watches = judge::watches(&directives, &built.notes);
        let is_of_use = matches!(failure.stage, Stage::Attach | Stage::Trace | Stage::Events)
            && cell.cell.tracer.family != TracerFamily::Builtin
            && !watches.is_empty();
        let request = Request {
            program: &built.program,
            files: &built.notes.files,
            watches,
            clauses: Vec::new(),
        };
        is_of_use.then_some((
            Order { station, request, sites: built.notes.sites, is_doomed: false },
            directives,
        ))
    }
}
