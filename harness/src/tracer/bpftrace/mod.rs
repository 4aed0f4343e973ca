//! Drives the real bpftrace.

mod output;
mod script;

use std::path::PathBuf;
use std::time::Duration;

use usdt_notes::Arch;

use super::{Request, Trace};
use crate::fetch::Root;
use crate::machine::{Job, Ran};
use crate::matrix::Tracer;
use crate::process::{Command, find_program};
use crate::text::abridged;
use crate::version::Identity;
use crate::{Failure, Missing, Stage};

const NAME: &str = "bpftrace";

/// Where a tracer of the matrix comes from.
pub(crate) enum Source {
    Installed(PathBuf),
    Debian(Root),
}

impl Source {
    pub fn of(tracer: &Tracer, arch: Arch, on_host: bool) -> Result<Self, Missing> {
        let installed = tracer.program.as_ref().filter(|_| on_host).and_then(find_program);
        // A path that is mistyped must not quietly test another build.
        let is_demanded =
            on_host && tracer.program.as_ref().is_some_and(|path| path.components().count() > 1);
        let debian = tracer
            .debian
            .as_ref()
            .filter(|_| !is_demanded)
            .map(|suite| Self::Debian(Root::new(suite, arch, [NAME])));
        installed.map(Self::Installed).or(debian).ok_or_else(|| {
            let program = tracer.program.clone().unwrap_or_default();
            let problem =
                if on_host { "is not a program" } else { "can serve only on the host, as root" };
            let advice =
                format!("correct `program` or add `debian` under `[tracers.{}]`", tracer.name);
            Missing::advice(format!("{} {problem}", program.display()), advice)
        })
    }
}

/// A bpftrace that has answered on its machine.
pub(crate) struct Bpftrace {
    command: Command,
    arch: Arch,
    pub identity: Identity,
    pub kernel: Identity,
}

impl Bpftrace {
    pub const PROGRAM: &str = NAME;

    /// Asks for its version. `run` runs a job on the tracer's machine.
    pub fn greet(
        command: Command,
        arch: Arch,
        mut job: Job,
        run: impl FnOnce(&Job) -> crate::error::Result<()>,
    ) -> Result<Self, Failure> {
        let step = format!(
            "(uname -r && {} --version) >out/version.stdout 2>out/version.stderr; echo $? >out/version.status",
            command.line()
        );
        job.add_step(&step, Command::QUERY_DEADLINE);
        run(&job)?;
        let ran = job.result("version");
        let answer = ran.as_ref().filter(|ran| ran.status == 0).and_then(|ran| {
            let (kernel, version) = std::str::from_utf8(&ran.stdout).ok()?.split_once('\n')?;
            Some((Identity::parse(kernel)?, Identity::parse(version)?))
        });
        let (kernel, identity) = answer.ok_or_else(|| {
            Failure::new(Stage::Setup, format!("`{} --version` gives no version", command.line()))
                .found(ran.map_or_else(|| job.log(), |ran| ran.printed()))
        })?;
        Ok(Self { command, arch, identity, kernel })
    }

    /// The script that would serve `request` alone.
    pub fn script(request: &Request<'_>) -> String {
        script::script(&[request])
    }

    /// Fills `job` with one run of the tracer that serves all of `requests`. At most one may have
    /// clauses, whose output could not be told apart otherwise.
    pub fn prepare(
        &self,
        job: &mut Job,
        requests: &[&Request<'_>],
        deadline: Duration,
    ) -> crate::error::Result<()> {
        job.add_file("script.bt", script::script(requests))?;
        job.add_file("stop", usdt_notes::probed_program(self.arch, &[script::STOP_PROBE]))?;
        let mut runs = String::new();
        for (index, request) in requests.iter().enumerate() {
            job.add_program(index, request.program)?;
            runs += &format!("\trun_traced {index} {}\n", request.program.deadline.as_secs());
        }
        let limit =
            deadline + requests.iter().map(|request| request.program.deadline).sum::<Duration>();
        // Attaching by path first and then running the programs is the one way that sees shared
        // libraries and semaphores in every version.
        let session = format!(
            "{}\nif start_tracer {} {}; then\n{runs}\tstop_tracer\nfi\nawait_tracer",
            include_str!("session.sh"),
            limit.as_secs(),
            self.command.line(),
        );
        job.add_step(&session, limit);
        Ok(())
    }

    /// A trace for each request, or a failure of the whole run.
    pub fn collect(job: &Job, requests: &[&Request<'_>]) -> Result<Vec<Trace>, Failure> {
        let no_result =
            || Failure::new(Stage::Setup, "the tracer's job left no result").found(job.log());
        let tracer = job.result("tracer").ok_or_else(no_result)?;
        let output = output::parse(&tracer.stdout, requests).map_err(|record| {
            Failure::new(Stage::Trace, "bpftrace printed a record that cannot be read")
                .found(record)
        })?;
        check_whole(&tracer, &output, requests)?;
        let traces = output.events.into_iter().enumerate().map(|(index, events)| {
            let is_author = !requests[index].clauses.is_empty();
            let output = if is_author { output.lines.clone() } else { Vec::new() };
            Ok(Trace { program: job.result(index).ok_or_else(no_result)?, events, output })
        });
        traces.collect()
    }
}

/// Checks that the tracer saw everything from start to end.
fn check_whole(
    tracer: &Ran,
    output: &output::Output,
    requests: &[&Request<'_>],
) -> Result<(), Failure> {
    let is_loss = |line: &str| line.contains("Lost ") && line.trim_end().ends_with(" events");
    let may_exit =
        requests.iter().flat_map(|request| &request.clauses).any(|clause| clause.exits());
    let (stage, problem) = match tracer.complaint() {
        Some(complaint) if tracer.has_timed_out() => (Stage::Setup, complaint),
        Some(complaint) if output.is_ready => (Stage::Trace, complaint),
        Some(complaint) => (Stage::Attach, format!("{complaint} before it was attached")),
        None if !output.is_ready => (Stage::Attach, "exited before it was attached".to_owned()),
        None if !output.is_done && !may_exit => {
            (Stage::Trace, "exited before the programs had run".to_owned())
        }
        None if output
            .lines
            .iter()
            .map(String::as_str)
            .chain(tracer.stderr.lines())
            .any(is_loss) =>
        {
            (Stage::Trace, "lost events; fire fewer".to_owned())
        }
        None => return Ok(()),
    };
    let said = format!("{}{}", tracer.stderr, output.lines.join("\n"));
    Err(Failure::new(stage, format!("bpftrace {problem}")).found(abridged(&said)))
}
