//! Takes one unit's cells through every stage: build, read notes, run untraced, trace, judge.

use std::time::Duration;

use super::blame::{self, FailedCell};
use super::building::Built;
use super::prepared::PreparedCell;
use super::session::Session;
use super::tracing::{self, TraceTask};
use super::{Progress, untraced};
use crate::base::text::distinct;
use crate::case::situation;
use crate::judge::{self, Judgement};
use crate::model::{BadExit, Cause, Notes, Outcome, Problem, Stage, Times, Trace, Verdict};
use crate::tracer::{Method, Request};

/// One cell on its way through the stages.
struct Attempt<'a> {
    cell: &'a PreparedCell<'a>,
    built: &'a Built<'a>,
    /// How it has fared so far.
    result: Result<(), Problem>,
    outcome: Outcome,
}

pub(super) fn run(session: &Session<'_>, unit: &[usize], report: &dyn Fn(Progress)) {
    let mut prepared = Vec::new();
    for &index in unit {
        match PreparedCell::new(session, index) {
            Ok(cell) => prepared.push(cell),
            Err(outcome) => {
                report(Progress::Built(1));
                report(Progress::Outcome(index, outcome));
            }
        }
    }
    let programs = build_all(session, &prepared, report);
    let mut cells: Vec<_> = programs
        .iter()
        .flat_map(|built| built.cells.iter().map(move |cell| (cell, built)))
        .collect();
    cells.retain(|&(cell, built)| {
        let key = built.late_verdict_key(session, cell);
        let earlier = key.and_then(|key| cell.earlier_outcome(session, &key));
        earlier.map(|outcome| report(Progress::Outcome(cell.index, outcome.into()))).is_none()
    });
    let attempts = cells.iter().zip(untraced::run_all(session, &cells));
    let mut attempts: Vec<_> = attempts
        .map(|(&(cell, built), (result, time))| Attempt::new(cell, built, result, time))
        .collect();
    trace(session, &mut attempts);
    lay_blame(session, &mut attempts);
    let mut kept = Vec::new();
    for attempt in attempts {
        let (index, outcome) = (attempt.cell.index, attempt.conclude(session));
        kept.extend(outcome.folder.clone());
        report(Progress::Outcome(index, outcome.into()));
    }
    for built in programs.iter().filter(|built| !kept.contains(&built.program.folder)) {
        let _ = std::fs::remove_dir_all(&built.program.folder);
    }
    report(Progress::Judged(unit.len()));
}

/// Programs are built side by side, so that a run with a single unit uses every core too.
fn build_all<'a>(
    session: &Session<'_>,
    prepared: &'a [PreparedCell<'a>],
    report: &dyn Fn(Progress),
) -> Vec<Built<'a>> {
    std::thread::scope(|scope| {
        let shared = prepared.chunk_by(|a, b| a.cell.program == b.cell.program);
        let builders: Vec<_> =
            shared.map(|cells| scope.spawn(|| Built::new(session, cells))).collect();
        let built = builders
            .into_iter()
            .map(|builder| builder.join().unwrap_or_else(|panic| std::panic::resume_unwind(panic)));
        built.inspect(|built| report(Progress::Built(built.cells.len()))).collect()
    })
}

fn trace(session: &Session<'_>, attempts: &mut [Attempt<'_>]) {
    let traced: Vec<_> = attempts.iter_mut().filter(|attempt| attempt.is_worth_tracing()).collect();
    let tasks: Vec<_> = traced.iter().map(|attempt| attempt.task()).collect();
    for (attempt, (trace, time)) in traced.into_iter().zip(tracing::trace_all(session, &tasks)) {
        attempt.outcome.times.trace = time;
        if attempt.result.is_ok() || trace.as_ref().is_err_and(Problem::is_unobservable) {
            attempt.result = trace.and_then(|trace| attempt.judge(trace));
        }
    }
}

fn lay_blame(session: &Session<'_>, attempts: &mut [Attempt<'_>]) {
    let (failed, outcomes): (Vec<_>, Vec<_>) = attempts
        .iter_mut()
        .filter_map(|Attempt { cell, built, result, outcome }| {
            Some((FailedCell { prepared: cell, built, problem: result.as_ref().err()? }, outcome))
        })
        .unzip();
    for (outcome, (blame, time)) in outcomes.into_iter().zip(blame::assign(session, &failed)) {
        (outcome.blame, outcome.times.blame) = (blame, time);
    }
}

impl<'a> Attempt<'a> {
    /// `untraced` is how the cell stands after its untraced run, which took `run`.
    fn new(
        cell: &'a PreparedCell<'a>,
        built: &'a Built<'a>,
        untraced: Result<(), Problem>,
        run: Duration,
    ) -> Self {
        let [build, note] =
            [built.times.build, built.times.note].map(|time| time / built.cells.len() as u32);
        let times = Times { build, note, run, ..cell.outcome.times };
        let outcome = Outcome { notes: built.notes.listing(), times, ..cell.outcome.clone() };
        Self { cell, built, result: untraced, outcome }
    }

    /// A program can fail under an emulator only because that cannot exec, and the tracer tells.
    fn is_worth_tracing(&self) -> bool {
        let is_emulated = self.cell.tools.tracer.machine.emulator().is_some();
        self.result
            .as_ref()
            .err()
            .is_none_or(|problem| is_emulated && problem.stage() == Stage::Run)
    }

    fn task(&self) -> TraceTask<'a> {
        let (cell, Built { program, notes, .. }) = (self.cell, self.built);
        let watches = judge::watches(&cell.directives, notes);
        let situation = situation(&cell.directives);
        let mut xfails = judge::xfails(&cell.directives);
        TraceTask {
            tracer: &cell.tools.tracer,
            request: Request { program, notes, watches, clauses: cell.clauses(), situation },
            may_be_refused: xfails.any(|(_, xfail)| xfail.stage == Stage::Attach)
                || is_known_to_refuse(cell, notes),
        }
    }

    fn judge(&mut self, trace: Trace) -> Result<(), Problem> {
        let (PreparedCell { cell, directives, .. }, notes) = (self.cell, &self.built.notes);
        self.outcome.output = judge::output(directives, notes, &trace);
        self.outcome.warnings = distinct(trace.warnings.iter().cloned());
        if matches!(trace.program.bad_exit(), Some(BadExit::Crashed { signal: "SIGTRAP", .. }))
            && cell.tracer.family.method() == Method::Breakpoints
            && cell.case.sources.iter().any(|source| source.names_sigtrap)
        {
            return Err(Problem::new(Cause::Unobservable(
                "the program has its own use for SIGTRAP, whose handler the kernel resets when a \
                 breakpoint is hit while that signal is blocked or ignored"
                    .to_owned(),
            )));
        }
        judge::check_traced(directives, notes, &trace)
    }

    fn conclude(self, session: &Session<'_>) -> Outcome {
        let (cell, built) = (self.cell, self.built);
        let Judgement { verdict, reason, failure } =
            judge::judgement(&cell.directives, &self.result);
        let folder =
            (verdict.is_failure() && session.keeps_folders).then(|| built.program.folder.clone());
        if let Some(folder) = folder.as_ref().filter(|_| built.state.is_ok()) {
            // The script is only a convenience, so a full disk must not hide the verdict.
            let _ = cell.tools.tracer.write_script(&self.task().request, folder);
        }
        let ran_out_of_time = self.result.is_err_and(|problem| problem.ran_out_of_time());
        let outcome = Outcome { verdict, reason, failure, folder, ran_out_of_time, ..self.outcome };
        // A failure is never kept: it may have been a fluke, and its folder is wanted.
        if matches!(verdict, Verdict::Pass | Verdict::Xfail)
            && session.results.is_in_use()
            && let Some((key, mut inputs)) = built.verdict_entry(session, cell)
            && !cell.directives.iter().any(|directive| directive.looks_outside())
            && let Some(of_tracer) = session.inputs_of(&cell.tools.tracer)
        {
            inputs.files.extend(of_tracer);
            session.results.put(&key, inputs, &outcome, &[]);
        }
        outcome
    }
}

/// Whether the table of `usdt check` says that the cell's tracer refuses something in `notes`.
fn is_known_to_refuse(cell: &PreparedCell<'_>, notes: &Notes) -> bool {
    let is_its_column = |column: &&str| {
        column.split_once('-').is_some_and(|(family, version)| {
            family == cell.cell.tracer.family.name()
                && version.parse().is_ok_and(|v| cell.versions.tracer.version.compare(&v).is_eq())
        })
    };
    notes.findings.iter().any(|finding| finding.refused_by.iter().any(is_its_column))
}
