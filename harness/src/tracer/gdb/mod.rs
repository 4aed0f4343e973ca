//! Drives gdb, with a breakpoint on each probe. It needs no Python.

mod script;

use super::family::{Batch, Method, Needs, TracerFamily};
use super::records::{self, RequestRecords};
use super::request::Request;
use crate::base::error::Result;
use crate::base::process::Command;
use crate::base::text::{abridged, shell_word};
use crate::host::platform::platform;
use crate::machine::{Job, ProgramStep, Step, ToolStep};
use crate::model::{Attach, Cause, Problem, RunResult, Situation, Trace, TracerFault};
use script::{script, starter};

const SETTINGS: [&str; 12] = [
    "set language c",
    "set auto-load off",
    "set print thread-events off",
    "set print inferior-events off",
    "set print elements 63",
    "set debug-file-directory",
    // "all" leaves out SIGINT, and SIGTRAP, which the script passes on.
    "handle all nostop noprint pass",
    "handle SIGINT nostop noprint pass",
    // Children are traced too.
    "set detach-on-fork off",
    "set disable-randomization off",
    "unset environment LINES",
    "unset environment COLUMNS",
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

    fn can_arrange(&self, situation: &Situation) -> bool {
        situation.attach == Attach::File
    }

    fn signature(&self) -> &'static str {
        "GNU gdb"
    }

    fn method(&self) -> Method {
        Method::Breakpoints
    }

    fn trial_command(&self, tracer: Command) -> Option<Command> {
        Some(tracer.args(["--batch", "--nx", "-ex", "print 4000 + 567"]))
    }

    fn prepare(&self, job: &mut Job, batch: &Batch<'_>) -> Result<()> {
        let settings = SETTINGS.iter().chain(platform(batch.arch).gdb_settings);
        let settings = settings.flat_map(|line| ["-iex", line]);
        let mut command = batch.command.clone().args(["--batch", "--nx"]).args(settings);
        command = command.args(&batch.requests[0].situation.tracer_flags);
        for (index, request) in batch.requests.iter().enumerate() {
            job.add_file(&starter(index), start_script(request))?;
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
        let records =
            records::parse(self.name(), &gdb.stdout, &records::watches_of(batch.requests))?;
        if records.requests[0].text.is_none() {
            return Err(problem(TracerFault::DoesNotStart).found(gdb.printed()));
        }
        // The status is 1 if the last script had an error, which is that request's own affair.
        if let Some(exit) = gdb.bad_exit().filter(|_| gdb.status != 1) {
            return Err(problem(TracerFault::Died(exit)).found(abridged(&records.text)));
        }
        let requests = records.requests.into_iter().enumerate();
        Ok(requests.map(|(index, own)| trace_of(job, index, own)).collect())
    }

    fn script(&self, request: &Request<'_>) -> Option<(&'static str, String)> {
        Some(("gdb", script(0, request)))
    }
}

/// gdb counts the programs that are started on the way to the real one, so this has no `env`.
fn start_script(request: &Request<'_>) -> String {
    let invocation = &request.program.invocation;
    let export =
        |(name, value): &(String, String)| format!("export {name}={}\n", shell_word(value));
    let exports: String = invocation.environment.iter().map(export).collect();
    let program = Command::new(ProgramStep::PROGRAM).args(&invocation.arguments);
    format!("{}{exports}exec {}\n", include_str!("start.sh"), program.line())
}

fn trace_of(job: &Job, index: usize, records: RequestRecords) -> Result<Trace, Problem> {
    const KILLED: i32 = 128 + 9;
    if let Some(reason) = records.unobserved {
        return Err(Problem::new(Cause::Unobservable(reason)));
    }
    let said = || records::lines_of(records.text.as_deref().unwrap_or_default());
    let printed = |name| job.read(&format!("{index}.{name}"));
    let status = match (records.status, printed("late")) {
        (None | Some(KILLED), Some(_)) => RunResult::TIMED_OUT,
        (Some(status), _) => status,
        (None, None) => {
            let complaint = said().filter(|line| !is_chatter(line)).collect::<Vec<_>>().join("\n");
            let problem = Problem::new(Cause::Tracer(Gdb.name(), TracerFault::StoppedWithError));
            return Err(problem.found(abridged(&complaint)));
        }
    };
    let warnings =
        said().filter(|line| !is_chatter(line)).filter_map(|line| line.strip_prefix("warning: "));
    let warnings = warnings.map(str::to_owned).collect();
    let stderr = String::from_utf8_lossy(&printed("stderr").unwrap_or_default()).into_owned();
    let program = RunResult { status, stdout: printed("stdout").unwrap_or_default(), stderr };
    Ok(Trace { program, events: records.events, output: Vec::new(), warnings })
}

/// Whether a line only says where gdb is, or follows from our settings or from the batch.
fn is_chatter(line: &str) -> bool {
    line.starts_with(['[', '0', '#', '='])
        || line.starts_with("Breakpoint")
        || line.starts_with("Catchpoint")
        || line.contains("thread_db")
        || line.contains("_exit")
        || line.ends_with("in sourced command file:")
}
