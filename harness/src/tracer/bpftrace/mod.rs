//! Drives bpftrace.

mod script;

use super::family::{Batch, Needs, TracerFamily};
use super::listening;
use super::request::Request;
use crate::base::error::Result;
use crate::base::process::Command;
use crate::machine::Job;
use crate::model::{Problem, Trace};

const SCRIPT: &str = "script.bt";
/// These make room for a whole batch of probes, and for a burst of events.
const LIMITS: [&str; 3] =
    ["BPFTRACE_MAX_PROBES=8192", "BPFTRACE_MAX_BPF_PROGS=8192", "BPFTRACE_PERF_RB_PAGES=512"];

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

    fn refuses_whole_batch(&self) -> bool {
        true
    }

    fn prepare(&self, job: &mut Job, batch: &Batch<'_>) -> Result<()> {
        job.add_file(SCRIPT, script::script(batch.requests))?;
        let bpftrace = Command::new("env").args(LIMITS).args(batch.command.words());
        listening::prepare(job, bpftrace.args(["-q", "-B", "line", SCRIPT]), batch)
    }

    fn collect(
        &self,
        job: &Job,
        batch: &Batch<'_>,
    ) -> Result<Vec<Result<Trace, Problem>>, Problem> {
        listening::collect(job, self.name(), batch.requests)
    }

    fn script(&self, request: &Request<'_>) -> Option<(&'static str, String)> {
        Some(("bt", script::script(&[request])))
    }
}
