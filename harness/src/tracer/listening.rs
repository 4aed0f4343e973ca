//! What the families share that attach to the programs' files, and then listen while they run.
//! That is the one way that sees shared libraries and semaphores in every version of bpftrace.

use super::family::Batch;
use super::records::{self, FENCE, Records};
use super::request::Request;
use crate::base::error::Result;
use crate::base::process::Command;
use crate::base::text::abridged;
use crate::machine::{Job, Listener, ProgramStep, Step};
use crate::model::{Cause, Problem, RunResult, Trace, TracerFault};

/// The probe of the program that runs behind all others. The tracer answers it with `done`.
pub(super) const STOP_PROBE: (&str, &str, &str) = ("harness", "stop", "");

/// An author's `END` and maps print only as the tracer exits. Otherwise nobody waits for that, as
/// detaching takes longer than all the rest.
pub(super) fn must_exit(requests: &[&Request<'_>]) -> bool {
    requests.iter().any(|request| !request.clauses.is_empty())
}

pub(super) fn prepare(job: &mut Job, command: Command, batch: &Batch<'_>) -> Result<()> {
    job.add_file(Listener::LAST_PROGRAM, batch.arch.probed_program(&[STOP_PROBE]))?;
    let listener = Listener {
        command,
        deadline: batch.deadline,
        ready_mark: format!("{FENCE}ready{FENCE}"),
        done_mark: format!("{FENCE}done{FENCE}"),
        exits: must_exit(batch.requests),
    };
    let programs = batch.requests.iter().enumerate().map(|(index, request)| ProgramStep {
        index,
        deadline: request.program.deadline,
        launcher: None,
    });
    job.add_step(Step::Listen(listener, programs.collect()));
    Ok(())
}

pub(super) fn collect(
    job: &Job,
    name: &'static str,
    requests: &[&Request<'_>],
) -> Result<Vec<Result<Trace, Problem>>, Problem> {
    let tracer = job.required_result(Listener::NAME)?;
    let records = records::parse(name, &tracer.stdout, &records::watches_of(requests))?;
    if let Some(fault) = fault(&tracer, &records, requests) {
        let said = format!("{}{}", tracer.stderr, records.lines.join("\n"));
        return Err(Problem::new(Cause::Tracer(name, fault)).found(abridged(&said)));
    }
    let traces = records.events.into_iter().enumerate().map(|(index, events)| {
        let is_author = !requests[index].clauses.is_empty();
        let output = if is_author { records.lines.clone() } else { Vec::new() };
        Ok(Trace { program: job.required_result(index)?, events, output })
    });
    Ok(traces.collect())
}

/// What has kept the tracer from seeing everything from start to end, if anything has.
fn fault(tracer: &RunResult, records: &Records, requests: &[&Request<'_>]) -> Option<TracerFault> {
    let is_loss = |line: &str| line.contains("Lost ") && line.trim_end().ends_with(" events");
    let has_lost =
        records.lines.iter().map(String::as_str).chain(tracer.stderr.lines()).any(is_loss);
    let may_exit =
        requests.iter().flat_map(|request| &request.clauses).any(|clause| clause.exits());
    match tracer.bad_exit() {
        Some(exit) if exit.may_be_deadline() => Some(TracerFault::Hung(exit)),
        exit if !records.is_ready => Some(TracerFault::EndedBeforeAttaching(exit)),
        Some(exit) => Some(TracerFault::Died(exit)),
        None if has_lost => Some(TracerFault::LostEvents),
        None if !records.is_done && !may_exit => Some(TracerFault::ExitedEarly),
        None => None,
    }
}
