//! What the threads of a run share.

use std::collections::BTreeSet;
use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::time::{Duration, Instant};

use usdt_notes::Architecture;

use super::Runner;
use super::cores::Cores;
use super::keys;
use super::results::{Results, with_libraries};
use super::tools::Tools;
use crate::base::error::Result;
use crate::base::sync::Memo;
use crate::build::Support;
use crate::machine::{Job, Machine};
use crate::model::{Problem, must_be_reproducible};
use crate::tracer::{Tracer, Versions};

pub(super) struct Session<'a> {
    pub tools: Tools<'a>,
    pub results: Results,
    pub cores: Cores,
    pub support: Support,
    pub scratch: PathBuf,
    pub keeps_folders: bool,
    versions: Memo<(String, Architecture), Result<Versions, Problem>>,
    files: Memo<Vec<PathBuf>, BTreeSet<PathBuf>>,
}

impl<'a> Session<'a> {
    pub fn new(runner: &Runner<'a>, scratch: &Path) -> Result<Self> {
        Ok(Self {
            tools: Tools::new(runner.plan, runner.cache),
            results: Results::open(runner.reuses_results.then_some(runner.cache)),
            cores: Cores::new(runner.jobs.get()),
            support: Support::write(scratch.join("support"))?,
            scratch: scratch.to_owned(),
            keeps_folders: runner.keeps_folders,
            versions: Memo::default(),
            files: Memo::default(),
        })
    }

    pub fn new_job(&self) -> Result<Job> {
        Job::new(&self.scratch, must_be_reproducible())
    }

    /// Returns how long it ran, without the wait for a core.
    pub fn run_job(&self, machine: &Machine, job: &Job) -> Result<Duration> {
        let _core = machine.is_busy_work().then(|| self.cores.take());
        let start = Instant::now();
        machine.run(job, &self.scratch).map(|()| start.elapsed())
    }

    /// These programs, with their shared libraries.
    pub fn files_of(&self, programs: Vec<PathBuf>) -> Arc<BTreeSet<PathBuf>> {
        self.files.get(programs.clone(), || with_libraries(programs))
    }

    /// The files that a trace by this tracer depends on.
    pub fn inputs_of(&self, tracer: &Tracer) -> BTreeSet<PathBuf> {
        let programs = self.files_of([tracer.machine.files(), vec![tracer.file.clone()]].concat());
        programs.iter().chain(tracer.helper_inputs()).cloned().collect()
    }

    /// The tracer's version and its kernel's. Having them in the cache spares booting a guest.
    pub fn versions(&self, tracer: &Tracer) -> Result<Versions, Problem> {
        let ask = || {
            let key = keys::versions(tracer);
            if let Some(found) = self.results.get(&key) {
                return Ok(found.value);
            }
            let run = |job: &Job| self.run_job(&tracer.machine, job).map(drop);
            let versions = tracer.ask_versions(self.new_job()?, run)?;
            if self.results.is_in_use() {
                self.results.put(&key, self.inputs_of(tracer), &versions, &[]);
            }
            Ok(versions)
        };
        (*self.versions.get((tracer.name.clone(), tracer.arch), ask)).clone()
    }
}
