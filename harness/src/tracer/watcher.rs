//! Runs a tracer that attaches to the programs' files, and then the programs. That is the one way
//! that sees shared libraries and semaphores in every version of bpftrace.

use std::time::Duration;

use usdt_notes::Arch;

use super::records::{self, Output};
use super::{Request, Trace};
use crate::error::Result;
use crate::machine::{Job, Ran};
use crate::process::Command;
use crate::text::abridged;
use crate::{Failure, Stage};

/// In the program `stop`, which runs behind all others. The tracer answers it with `done`.
pub(super) const STOP_PROBE: (&str, &str, &str) = ("harness", "stop", "");

/// An author's `END` and maps print only as the tracer exits. Otherwise nobody waits for that, as
/// detaching takes longer than all the rest.
pub(super) fn must_exit(requests: &[&Request<'_>]) -> bool {
    requests.iter().any(|request| !request.clauses.is_empty())
}

pub(super) fn prepare(
    job: &mut Job,
    command: &Command,
    requests: &[&Request<'_>],
    arch: Arch,
    limit: Duration,
) -> Result<()> {
    job.add_file("stop", usdt_notes::probed_program(arch, &[STOP_PROBE]))?;
    let run = |(index, request): (usize, &&Request<'_>)| {
        format!("\trun_traced {index} {}\n", request.program.deadline.as_secs())
    };
    let session = format!(
        "{}\nif start_tracer {} {}; then\n{}\t{}\nelse\n\tawait_tracer\nfi",
        include_str!("watcher.sh"),
        limit.as_secs(),
        command.line(),
        requests.iter().enumerate().map(run).collect::<String>(),
        if must_exit(requests) { "stop_tracer" } else { "leave_tracer" },
    );
    job.add_step(&session, limit);
    job.leaves_tracer = !must_exit(requests);
    Ok(())
}

pub(super) fn collect(
    job: &Job,
    name: &str,
    requests: &[&Request<'_>],
) -> Result<Vec<Trace>, Failure> {
    let tracer = job.required_result("tracer")?;
    let output = records::parse(&tracer.stdout, requests)?;
    check_whole(name, &tracer, &output, requests)?;
    let traces = output.events.into_iter().enumerate().map(|(index, events)| {
        let is_author = !requests[index].clauses.is_empty();
        let output = if is_author { output.lines.clone() } else { Vec::new() };
        Ok(Trace { program: job.required_result(index)?, events, output })
    });
    traces.collect()
}

/// Checks that the tracer saw everything from start to end.
fn check_whole(
    name: &str,
    tracer: &Ran,
    output: &Output,
    requests: &[&Request<'_>],
) -> Result<(), Failure> {
    let is_loss = |line: &str| line.contains("Lost ") && line.trim_end().ends_with(" events");
    let has_lost =
        output.lines.iter().map(String::as_str).chain(tracer.stderr.lines()).any(is_loss);
    let may_exit =
        requests.iter().flat_map(|request| &request.clauses).any(|clause| clause.exits());
    let (stage, problem) = match tracer.complaint() {
        Some(complaint) if tracer.has_timed_out() => (Stage::Setup, complaint),
        Some(complaint) if output.is_ready => (Stage::Trace, complaint),
        Some(complaint) => (Stage::Attach, format!("{complaint} before it was attached")),
        None if !output.is_ready => (Stage::Attach, "exited before it was attached".to_owned()),
        None if has_lost => (Stage::Trace, "lost events; fire fewer".to_owned()),
        None if !output.is_done && !may_exit => {
            (Stage::Trace, "exited before the programs had run".to_owned())
        }
        None => return Ok(()),
    };
    let said = format!("{}{}", tracer.stderr, output.lines.join("\n"));
    Err(Failure::new(stage, format!("{name} {problem}")).found(abridged(&said)))
}
