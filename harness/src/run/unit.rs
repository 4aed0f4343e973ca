//! Takes one unit's cells through every stage: build, read notes, run untraced, trace, judge.

use std::time::Duration;

use super::Progress;
use super::blame::{self, FailedCell};
use super::building::Built;
use super::prepared::PreparedCell;
use super::session::Session;
use super::tracing::{self, TraceTask};
use crate::judge::{self, Judgement};
use crate::machine::{ProgramStep, Step};
use crate::model::{Notes, Outcome, Problem, Stage, Times, Verdict};
use crate::tracer::Request;

/// How a cell ends.
struct Traced {
    result: Result<(), Problem>,
    output: String,
    time: Duration,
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
    let mut programs = build_all(session, &prepared, report);
    run_untraced(session, &mut programs);
    let cells: Vec<_> = programs
        .iter()
        .flat_map(|built| built.cells.iter().map(move |cell| (cell, built)))
        .collect();
    let results = trace(session, &cells);
    let failed = cells.iter().zip(&results).filter_map(|(&(cell, built), traced)| {
        Some(FailedCell { prepared: cell, built, problem: traced.result.as_ref().err()? })
    });
    let mut blames = blame::assign(session, &failed.collect::<Vec<_>>()).into_iter();
    let mut kept = Vec::new();
    for (&(cell, built), Traced { result, output, time }) in cells.iter().zip(results) {
        let (blame, blame_time) =
            result.is_err().then(|| blames.next()).flatten().unwrap_or_default();
        let mut outcome = Outcome { blame, output, ..conclude(session, cell, built, result) };
        (outcome.times.trace, outcome.times.blame) = (time, blame_time);
        remember(session, cell, built, &outcome);
        kept.extend(outcome.folder.clone());
        report(Progress::Outcome(cell.index, outcome.into()));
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

/// Each program runs on the machine of its first cell.
fn run_untraced(session: &Session<'_>, programs: &mut [Built<'_>]) {
    let machine_of = |built: &Built<'_>| built.cells[0].tools.tracer.machine.clone();
    let mut sound: Vec<_> = programs.iter_mut().filter(|built| built.state.is_ok()).collect();
    sound.sort_by_key(|built| machine_of(built).description());
    for together in
        sound.chunk_by_mut(|a, b| std::sync::Arc::ptr_eq(&machine_of(a), &machine_of(b)))
    {
        let machine = machine_of(together[0]);
        let job = session.new_job().and_then(|mut job| {
            for (index, Built { program, .. }) in together.iter().map(|built| &**built).enumerate()
            {
                job.add_program(index, program)?;
                let (deadline, launcher) = (program.deadline, machine.emulator().cloned());
                job.add_step(Step::Program(ProgramStep { index, deadline, launcher }));
            }
            Ok((session.run_job(&machine, &job)? / together.len() as u32, job))
        });
        let job = job.map_err(Problem::from);
        for (index, built) in together.iter_mut().enumerate() {
            built.state = job.as_ref().map_err(Problem::clone).and_then(|(time, job)| {
                built.times.run = *time;
                judge::check_untraced(&built.cells[0].directives, &job.required_result(index)?)
            });
        }
    }
}

fn request<'a>(cell: &PreparedCell<'a>, built: &'a Built<'_>) -> Request<'a> {
    Request {
        program: &built.program,
        files: &built.notes.files,
        watches: judge::watches(&cell.directives, &built.notes),
        clauses: cell.clauses(),
    }
}

fn trace(session: &Session<'_>, cells: &[(&PreparedCell<'_>, &Built<'_>)]) -> Vec<Traced> {
    let sound = cells.iter().filter(|(_, built)| built.state.is_ok());
    let tasks = sound.map(|&(cell, built)| TraceTask {
        tracer: &cell.tools.tracer,
        request: request(cell, built),
        sites: built.notes.sites,
        may_be_refused: judge::xfails(&cell.directives)
            .any(|(_, xfail)| xfail.stage == Stage::Attach)
            || is_known_to_refuse(cell, &built.notes),
    });
    let mut traces = tracing::trace_all(session, &tasks.collect::<Vec<_>>()).into_iter();
    let judged = cells.iter().map(|(cell, built)| {
        match built.state.is_ok().then(|| traces.next()).flatten() {
            Some((trace, time)) => Traced {
                output: trace
                    .iter()
                    .map(|trace| judge::output(&cell.directives, &built.notes, trace))
                    .collect(),
                result: trace
                    .and_then(|trace| judge::check_traced(&cell.directives, &built.notes, &trace)),
                time,
            },
            None => {
                Traced { result: built.state.clone(), output: String::new(), time: Duration::ZERO }
            }
        }
    });
    judged.collect()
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

fn conclude(
    session: &Session<'_>,
    cell: &PreparedCell<'_>,
    built: &Built<'_>,
    result: Result<(), Problem>,
) -> Outcome {
    let Judgement { verdict, reason, failure } = judge::judgement(&cell.directives, &result);
    let folder =
        (verdict.is_failure() && session.keeps_folders).then(|| built.program.folder.clone());
    if let Some(folder) = folder.as_ref().filter(|_| built.state.is_ok()) {
        // The script is only a convenience, so a full disk must not hide the verdict.
        let _ = cell.tools.tracer.write_script(&request(cell, built), folder);
    }
    let share = |time: Duration| time / built.cells.len() as u32;
    let Times { build, note, run, .. } = built.times;
    let times =
        Times { build: share(build), note: share(note), run: share(run), ..cell.outcome.times };
    Outcome {
        verdict,
        reason,
        failure,
        notes: built.notes.listing(),
        folder,
        times,
        ..cell.outcome.clone()
    }
}

/// A failure is never kept: it may have been a fluke, and its folder is wanted.
fn remember(session: &Session<'_>, cell: &PreparedCell<'_>, built: &Built<'_>, outcome: &Outcome) {
    if let Some(inputs) =
        built.inputs.as_ref().filter(|_| matches!(outcome.verdict, Verdict::Pass | Verdict::Xfail))
    {
        let inputs = inputs | &session.inputs_of(&cell.tools.tracer);
        session.results.put(&cell.verdict_key(session), inputs, outcome, &[]);
    }
}
