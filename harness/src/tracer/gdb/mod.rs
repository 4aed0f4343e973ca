//! Drives gdb, with a breakpoint on each probe. It needs no Python.

mod script;

use super::family::{Batch, Needs, TracerFamily};
use super::records;
use super::request::Request;
use crate::base::error::Result;
use crate::base::text::abridged;
use crate::machine::{Job, Step, ToolStep};
use crate::model::{Cause, Problem, RunResult, Trace, TracerFault};
use script::{heading, script};

const SETTINGS: [&str; 8] = [
    "set language c",
    "set auto-load off",
    "set print thread-events off",
    "set print elements 63",
    "set debug-file-directory",
    "handle all nostop noprint pass",
    "set disable-randomization off",
    "unset environment",
];

pub(super) struct Gdb;

impl TracerFamily for Gdb {
    fn name(&self) -> &'static str {
        "gdb"
    }

    fn debian_package(&self) -> Option<&'static str> {
        Some("gdb-minimal")
    }

    fn needs(&self) -> Needs {
        Needs::NativeProgram
    }

    fn refuses_whole_batch(&self) -> bool {
        false
    }

    fn prepare(&self, job: &mut Job, batch: &Batch<'_>) -> Result<()> {
        let settings = SETTINGS.iter().flat_map(|line| ["-iex", line]);
        let mut command = batch.command.clone().args(["--batch", "--nx"]).args(settings);
        for (index, request) in batch.requests.iter().enumerate() {
            // An error ends only the file that it is in.
            job.add_file(&format!("{index}.gdb"), script(index, request))?;
            command = command.args(["-ex".to_owned(), format!("source {index}.gdb")]);
        }
        let (name, deadline) = (self.name(), batch.deadline);
        job.add_step(Step::Tool(ToolStep { name, command, deadline, merges_streams: true }));
        Ok(())
    }

    fn collect(
        &self,
        job: &Job,
        batch: &Batch<'_>,
    ) -> Result<Vec<Result<Trace, Problem>>, Problem> {
        let problem = |fault| Problem::new(Cause::Tracer(self.name(), fault));
        let gdb = job.required_result(self.name())?;
        let output =
            records::parse(self.name(), &gdb.stdout, &records::watches_of(batch.requests))?;
        if !output.lines.contains(&heading(0)) {
            return Err(problem(TracerFault::DoesNotStart).found(gdb.printed()));
        }
        // The status is 1 if the last script had an error, which is that request's own affair.
        if let Some(exit) = gdb.bad_exit().filter(|_| gdb.status != 1) {
            return Err(problem(TracerFault::Died(exit)).found(abridged(&output.lines.join("\n"))));
        }
        let result = |(index, events): (usize, Vec<_>)| {
            let lines = output.lines.iter().skip_while(|line| **line != heading(index)).skip(1);
            let is_chatter = |line: &str| {
                line.starts_with(['[', '0'])
                    || line.starts_with("Breakpoint")
                    || line.contains("thread_db")
            };
            let said = lines
                .take_while(|line| **line != heading(index + 1))
                .filter(|line| !is_chatter(line));
            // The script's number depends on the batch.
            let said: Vec<_> =
                said.filter(|line| !line.ends_with("in sourced command file:")).cloned().collect();
            let &status = output.statuses.get(&index).ok_or_else(|| {
                problem(TracerFault::StoppedWithError).found(abridged(&said.join("\n")))
            })?;
            let printed = |stream| job.read(&format!("{index}.{stream}")).unwrap_or_default();
            let stderr = String::from_utf8_lossy(&printed("stderr")).into_owned();
            Ok(Trace {
                program: RunResult { status, stdout: printed("stdout"), stderr },
                events,
                output: Vec::new(),
            })
        };
        Ok(output.events.iter().cloned().enumerate().map(result).collect())
    }

    fn script(&self, request: &Request<'_>) -> Option<(&'static str, String)> {
        Some(("gdb", script(0, request)))
    }
}
