//! Takes one unit's cells through every stage: build, read notes, run untraced, trace, judge.

use std::sync::Arc;

use super::{Progress, Session, tracing};
use crate::case::{Directive, Facts, Kind};
use crate::error::write_file;
use crate::judge::{self, Notes};
use crate::machine::Program;
use crate::toolchain::{Build, PROGRAM};
use crate::tools::Kit;
use crate::tracer::{Bpftrace, Request};
use crate::{Cell, Failure, Missing, Outcome, Stage, Verdict};

/// A cell whose tools are all there.
struct Live<'a> {
    index: usize,
    cell: &'a Cell,
    kit: Kit,
    tracer: Arc<Bpftrace>,
    directives: Vec<&'a Directive>,
}

/// A program and the cells that share it.
struct Built<'a> {
    cells: &'a [Live<'a>],
    program: Program,
    notes: Notes,
    /// How it has fared so far.
    state: Result<(), Failure>,
}

pub(super) fn run(session: &Session<'_>, unit: &[usize], report: &dyn Fn(Progress)) {
    let mut live = Vec::new();
    for &index in unit {
        match prepare(session, index) {
            Ok(cell) => live.push(cell),
            Err(outcome) => {
                report(Progress::Built(1));
                report(Progress::Outcome(index, outcome));
            }
        }
    }
    let shared = live.chunk_by(|a, b| a.cell.program == b.cell.program);
    let mut programs: Vec<_> = shared
        .map(|cells| build(session, cells))
        .inspect(|built| report(Progress::Built(built.cells.len())))
        .collect();
    run_untraced(session, &mut programs);
    let mut traced = trace(session, &programs).into_iter();
    for built in &programs {
        let outcomes = built.cells.iter().map(|cell| {
            let result = built
                .state
                .clone()
                .and_then(|()| traced.next().expect("a result for each traced cell"));
            (cell.index, conclude(session, cell, built, result))
        });
        let outcomes: Vec<_> = outcomes.collect();
        if outcomes.iter().all(|(_, outcome)| outcome.folder.is_none()) {
            let _ = std::fs::remove_dir_all(&built.program.folder);
        }
        outcomes
            .into_iter()
            .for_each(|(index, outcome)| report(Progress::Outcome(index, outcome.into())));
    }
    report(Progress::Judged(unit.len()));
}

/// Finds the cell's tools, or gives its outcome if it cannot start.
fn prepare<'a>(session: &Session<'a>, index: usize) -> Result<Live<'a>, Box<Outcome>> {
    let plan = session.tools.plan;
    let cell = &plan.cells[index];
    let failed = |failure| Outcome {
        verdict: Verdict::Fail,
        failure: Some(failure),
        ..blank(session, cell)
    };
    let lacking = |missing: Missing| {
        let reason = missing.explanation(&plan.setup_command());
        if plan.is_required() {
            failed(Failure::new(
                Stage::Setup,
                format!("this profile allows no skips, and {reason}"),
            ))
        } else {
            Outcome { reason: Some(reason), ..blank(session, cell) }
        }
    };
    let kit = session.tools.kit(cell).map_err(lacking)?;
    let tracer = session.tracer(cell, &kit).map_err(failed)?;
    let directives = cell.case.directives(Facts {
        compiler_version: Some(&kit.toolchain.identity.version),
        tracer_version: Some(&tracer.identity.version),
        kernel_version: Some(&tracer.kernel.version),
        ..cell.facts()
    });
    judge::check_expects_something(&directives).map_err(failed)?;
    Ok(Live { index, cell, kit, tracer, directives })
}

fn build<'a>(session: &Session<'_>, cells: &'a [Live<'a>]) -> Built<'a> {
    let Live { cell, kit, directives, .. } = &cells[0];
    let timeouts = session.tools.plan.timeouts;
    let folder = session
        .scratch
        .join(format!("{}-{}-{}-{}", cell.program, cell.arch, cell.compiler.name, cell.opt));
    let own_timeout = directives
        .iter()
        .rev()
        .find_map(|d| if let Kind::Timeout(limit) = d.kind { Some(limit) } else { None });
    let mut program =
        Program { folder, files: Vec::new(), deadline: own_timeout.unwrap_or(timeouts.run) };
    let mut notes = Notes::default();
    let _core = session.cores.take();
    let build = Build {
        case: &cell.case,
        directives,
        toolchain: &kit.toolchain,
        extras: &kit.extras,
        opt: cell.opt,
        support: &session.support,
        folder: &program.folder,
        deadline: timeouts.build,
    };
    let state = build.run().and_then(|files| {
        program.files = files;
        notes = Notes::read(&program)?;
        notes.check(directives)?;
        let executable = program.folder.join(PROGRAM);
        judge::check_code(directives, |function| {
            Ok(kit.extras.disassemble(&executable, function)?)
        })
    });
    Built { cells, program, notes, state }
}

fn run_untraced(session: &Session<'_>, programs: &mut [Built<'_>]) {
    let mut sound: Vec<_> = programs.iter_mut().filter(|built| built.state.is_ok()).collect();
    let Some(first) = sound.first() else { return };
    let job = session.new_job().and_then(|mut job| {
        for (index, Built { program, .. }) in sound.iter().map(|built| &**built).enumerate() {
            job.add_program(index, program)?;
            job.add_step(
                &format!("run_program {index} {}", program.deadline.as_secs()),
                program.deadline,
            );
        }
        session.run_job(&first.cells[0].kit.machine, &job).map(|()| job)
    });
    let job = job.map_err(Failure::from);
    for (index, built) in sound.iter_mut().enumerate() {
        built.state = job.as_ref().map_err(Failure::clone).and_then(|job| {
            let ran = job.result(index).ok_or_else(|| {
                Failure::new(Stage::Setup, "the job left no result").found(job.log())
            })?;
            judge::check_untraced(&built.cells[0].directives, &ran)
        });
    }
}

fn request<'a>(cell: &Live<'a>, built: &'a Built<'_>) -> Request<'a> {
    let clauses = cell
        .directives
        .iter()
        .filter_map(|d| if let Kind::Bpftrace(clause) = &d.kind { Some(clause) } else { None });
    Request {
        program: &built.program,
        files: &built.notes.files,
        watches: judge::watches(&cell.directives, &built.notes),
        clauses: clauses.collect(),
    }
}

/// A result for each cell of the programs that have got this far, in order.
fn trace(session: &Session<'_>, programs: &[Built<'_>]) -> Vec<Result<(), Failure>> {
    let sound = programs.iter().filter(|built| built.state.is_ok());
    let cells: Vec<_> =
        sound.flat_map(|built| built.cells.iter().map(move |cell| (cell, built))).collect();
    let orders = cells.iter().map(|&(cell, built)| tracing::Order {
        machine: &cell.kit.machine,
        tracer: &cell.tracer,
        request: request(cell, built),
        sites: built.notes.sites,
        is_doomed: judge::xfails(&cell.directives).any(|(_, xfail)| xfail.stage == Stage::Attach),
    });
    let traces = tracing::serve(session, &orders.collect::<Vec<_>>());
    let judged = cells
        .iter()
        .zip(traces)
        .map(|((cell, built), trace)| judge::check_traced(&cell.directives, &built.notes, &trace?));
    judged.collect()
}

fn conclude(
    session: &Session<'_>,
    cell: &Live<'_>,
    built: &Built<'_>,
    result: Result<(), Failure>,
) -> Outcome {
    let (verdict, reason, failure) = judge::verdict(&cell.directives, result);
    let folder = verdict.is_failure().then(|| built.program.folder.clone());
    if let Some(folder) = folder.as_ref().filter(|_| built.state.is_ok()) {
        // Only a convenience, so a full disk must not hide the verdict.
        let _ = write_file(
            &folder.join(format!("{}.bt", cell.cell.tracer.name)),
            Bpftrace::script(&request(cell, built)),
        );
    }
    Outcome {
        verdict,
        reason,
        failure,
        notes: built.notes.listing(),
        compiler_version: Some(cell.kit.toolchain.identity.line.clone()),
        tracer_version: Some(cell.tracer.identity.line.clone()),
        machine: Some(format!(
            "{}, Linux {}",
            cell.kit.machine.description(),
            cell.tracer.kernel.line
        )),
        folder,
        ..blank(session, cell.cell)
    }
}

/// The outcome of a cell that did not start.
fn blank(session: &Session<'_>, cell: &Cell) -> Outcome {
    Outcome {
        case: cell.case.name.clone(),
        arch: cell.arch.to_string(),
        compiler: cell.compiler.name.clone(),
        opt: cell.opt.to_string(),
        tracer: cell.tracer.name.clone(),
        verdict: Verdict::Skip,
        reason: None,
        failure: None,
        notes: Vec::new(),
        compiler_version: None,
        tracer_version: None,
        machine: None,
        folder: None,
        repeat: session.tools.plan.repeat_command(cell),
    }
}
