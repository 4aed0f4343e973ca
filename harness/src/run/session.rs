//! What the threads of a run share.

use std::collections::BTreeSet;
use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::time::{Duration, Instant};

use usdt_notes::Arch;

use super::Runner;
use super::cores::Cores;
use crate::error::Result;
use crate::machine::{Job, Machine};
use crate::results::{Key, Results, with_libraries};
use crate::sync::Memo;
use crate::toolchain::Support;
use crate::tools::Station;
use crate::tracer::{Greeting, Launch, LibbpfKit};
use crate::{Failure, Tools};

pub(super) struct Session<'a> {
    pub tools: Tools<'a>,
    pub results: Results,
    pub cores: Cores,
    pub support: Support,
    pub scratch: PathBuf,
    pub keeps_folders: bool,
    greetings: Memo<(String, Arch), Result<Greeting, Failure>>,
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
            greetings: Memo::default(),
            files: Memo::default(),
        })
    }

    pub fn new_job(&self) -> Result<Job> {
        Job::new(&self.scratch)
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

    /// The files that a trace from this station depends on.
    pub fn inputs_of(&self, station: &Station) -> BTreeSet<PathBuf> {
        let Launch { file, libbpf, .. } = &station.driver.launch;
        let programs = self.files_of([station.machine.files(), vec![file.clone()]].concat());
        programs.iter().cloned().chain(libbpf.iter().flat_map(LibbpfKit::inputs)).collect()
    }

    /// The tracer's version and its kernel's. From the cache, that spares booting a guest.
    pub fn greeting(&self, station: &Station) -> Result<Greeting, Failure> {
        let greet = || {
            let key = station.key();
            if let Some(found) = self.results.get(&key) {
                return Ok(found.value);
            }
            let run = |job: &Job| self.run_job(&station.machine, job).map(drop);
            let greeting = station.driver.greet(self.new_job()?, run)?;
            if self.results.is_in_use() {
                self.results.put(&key, self.inputs_of(station), &greeting, &[]);
            }
            Ok(greeting)
        };
        (*self.greetings.get((station.name.clone(), station.arch), greet)).clone()
    }
}

impl Station {
    pub(super) fn key(&self) -> Key {
        Key {
            place: format!("{:?}", (&self.name, self.arch, self.machine.description())),
            state: format!("{:?}", (&self.driver.launch, self.machine.identity())),
        }
    }
}
