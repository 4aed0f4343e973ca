//! Drives bpftrace.

mod command;
mod remarks;
mod script;

use usdt_notes::Architecture;

use super::family::{Batch, Method, Needs, TracerFamily};
use super::listening::{self, Heard, Particulars};
use super::request::{MOST_SPECS, Request};
use crate::base::error::Result;
use crate::base::process::Command;
use crate::base::version::Version;
use crate::host::platform::platform;
use crate::machine::Job;
use crate::model::{Attach, Cause, MOST_SLOTS, Problem, Situation, Trace};

/// The statuses of a process that has died of SIGTERM or SIGKILL.
const ENDED: [i32; 2] = [128 + 15, 128 + 9];
/// With this, a full batch attaches in about a minute under emulation.
const SLOW_PARSES_PER_SITE: usize = 16;

pub(super) struct Bpftrace;

impl TracerFamily for Bpftrace {
    fn name(&self) -> &'static str {
        "bpftrace"
    }

    fn debian_package(&self) -> Option<&'static str> {
        Some("bpftrace")
    }

    fn needs(&self) -> Needs {
        Needs::NativeProgramAndRoot
    }

    fn runs_clauses(&self) -> bool {
        true
    }

    fn can_arrange(&self, _: &Situation) -> bool {
        true
    }

    fn most_slots(&self, version: &Version, arch: Architecture) -> u32 {
        let reads_all = version.compare(&"0.24".parse().expect("it is a version")).is_ge();
        if reads_all { MOST_SLOTS } else { platform(arch).bpf.argument_registers }
    }

    /// For each `argN` in a script, bpftrace has bcc parse every operand in that file again.
    fn attaching_cost(&self, request: &Request<'_>, arch: Architecture) -> usize {
        let notes = request.notes;
        let sites = notes.specs.keys().flat_map(|probe| notes.sites_of(probe));
        let operands: usize = sites.map(|slots| slots.len()).sum();
        let slow_parses = if platform(arch).bpf.is_slow_to_parse { operands.pow(2) } else { 0 };
        notes.sites + slow_parses / SLOW_PARSES_PER_SITE
    }

    fn signature(&self) -> &'static str {
        "BPFTRACE_"
    }

    fn method(&self) -> Method {
        Method::Uprobes
    }

    fn version_command(&self, tracer: Command) -> Command {
        let shell = Command::new("sh").args(["-c", include_str!("version.sh"), "sh"]);
        shell.args(tracer.words()).arg("--version")
    }

    fn trial_command(&self, tracer: Command) -> Option<Command> {
        Some(tracer.args(["-e", r#"BEGIN { printf("%d\n", 4000 + 567); exit(); }"#]))
    }

    fn prepare(&self, job: &mut Job, batch: &Batch<'_>) -> Result<()> {
        job.add_file(command::SCRIPT, script::script(batch.requests))?;
        job.add_file(command::SPARE_HEADER, "")?;
        let first = batch.requests[0];
        let particulars = Particulars {
            ends_with_program: script::follows_one_process(first),
            queries: command::listings(&batch.command, first),
        };
        let command = command::listener(&batch.command, first)?;
        listening::prepare_with(job, self.name(), command, batch, particulars)
    }

    fn collect(
        &self,
        job: &Job,
        batch: &Batch<'_>,
    ) -> Result<Vec<Result<Trace, Problem>>, Problem> {
        let mut heard = Heard::read(job, self.name(), batch.requests)?;
        let listed =
            command::listed(job, command::listings(&batch.command, batch.requests[0]).len())?;
        let script = script::script(batch.requests);
        heard.run.stderr = remarks::without_quotations(&heard.run.stderr, &script);
        let (printed, records) = (&heard.run.stderr, &mut heard.records);
        let specs: usize = batch.requests.iter().map(|request| request.specs()).sum();
        if specs > MOST_SPECS && !records.is_ready && remarks::tells_of_a_full_table(printed) {
            return Err(Problem::new(Cause::Unobservable(format!(
                "this bpftrace has room for {MOST_SPECS} of a case's argument specs, which is libbpf's limit; \
                 split the case, or leave some probes `unattached:`"
            ))));
        }
        if !records.is_ready {
            remarks::check_lists_functions(printed)?;
        }
        let warnings = [remarks::warnings(printed), remarks::take_warnings(&mut records.text)];
        records.has_lost_events |= [printed, &records.text]
            .map(|text| remarks::tells_of_lost_events(text))
            .contains(&true);
        for warning in warnings.into_iter().flatten() {
            let only = warning.line.and_then(|line| script::request_at(&script, line));
            for (index, request) in records.requests.iter_mut().enumerate() {
                if only.is_none_or(|only| only == index) {
                    request.warnings.push(warning.message.clone());
                }
            }
        }
        let is_parent = batch.requests[0].situation.attach == Attach::Child;
        // When a script exits, bpftrace ends its child, and sometimes sees it go.
        let is_its_doing =
            |status: &i32| ENDED.contains(status) && batch.requests[0].may_end_first();
        let child_status =
            remarks::child_status(printed).filter(|status| is_parent && !is_its_doing(status));
        let mut traces = heard.into_traces(job, batch.requests)?;
        if let Ok(Trace { output, program, .. }) = &mut traces[0] {
            // A child that has run out of time was killed, and that is already known.
            if let (0, Some(status)) = (program.status, child_status) {
                program.status = status;
            }
            output.retain(|line| !line.starts_with(script::COUNTER));
            output.splice(..0, listed);
        }
        Ok(traces)
    }

    fn script(&self, request: &Request<'_>) -> Option<(&'static str, String)> {
        Some(("bt", script::script(&[request])))
    }
}
