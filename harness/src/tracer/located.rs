//! A tracer that has been found, on the machine where it runs.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};
use std::sync::{Arc, OnceLock};
use std::time::Duration;

use serde::{Deserialize, Serialize};
use usdt_notes::Architecture;

use super::family::{Batch, HelperFiles, Helpers, TracerFamily};
use super::request::Request;
use super::trial;
use crate::base::digest::Fingerprint;
use crate::base::error::{At, Result};
use crate::base::files::{is_compiled_with, write_file};
use crate::base::process::Command;
use crate::base::version::{Identity, Version};
use crate::machine::{Job, Machine, Step, ToolStep};
use crate::model::{Problem, RunResult, Trace};

pub(crate) struct Tracer {
    pub name: String,
    pub family: &'static dyn TracerFamily,
    pub arch: Architecture,
    pub machine: Arc<Machine>,
    /// Where it comes from, for `usdt doctor`.
    pub origin: String,
    /// What stands for it on this host: a program, a library, or the mark of an entry of the cache.
    pub file: PathBuf,
    pub(super) is_installed: bool,
    pub(super) command: Command,
    /// What it must get through, along with giving its version, if the user has given its path.
    pub(super) trial: Option<Command>,
    pub(super) helpers: Option<Helpers>,
    /// These are built when a job first needs them.
    pub(super) helper_files: OnceLock<Result<HelperFiles, Problem>>,
}

/// What a tracer and its kernel say of themselves.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub(crate) struct Versions {
    pub tracer: Identity,
    pub kernel: Identity,
    /// The libraries that the family reports, by the first word of their names.
    pub libraries: BTreeMap<String, Version>,
}

/// The name and version in a path such as `/usr/lib/libbcc_bpf.so.0.26.0`.
fn library(path: &str) -> Option<(String, Version)> {
    let (name, version) = path.rsplit_once('/')?.1.split_once(".so.")?;
    Some((name.split('_').next()?.to_owned(), version.parse().ok()?))
}

impl Tracer {
    /// What tells it from another tracer, besides its files.
    pub fn fingerprint(&self) -> String {
        let own = Fingerprint::default().field("family", self.family.name());
        let own = own.list("command", self.command.words()).field("file", &self.file);
        own.list("helpers", self.helper_inputs())
            .list("trial", self.trial.iter().flat_map(Command::words))
            .field("machine", self.machine.fingerprint())
            .finish()
    }

    /// Whether [`Self::file`] only starts the real tracer, which could then change unseen.
    pub fn is_wrapper(&self) -> bool {
        self.is_installed && !is_compiled_with(&self.file, self.family.signature())
    }

    pub fn helper_inputs(&self) -> &[PathBuf] {
        self.helpers.as_ref().map_or(&[], |helpers| &helpers.inputs)
    }

    /// `run` runs a job on the tracer's machine.
    pub fn ask_versions(
        &self,
        mut job: Job,
        run: impl FnOnce(&Job) -> Result<()>,
    ) -> Result<Versions, Problem> {
        self.add_helpers(&job)?;
        let own = self.family.version_command(self.command.clone());
        for (name, command) in
            [("uname", Command::new("uname").arg("-r")), (self.family.name(), own)]
        {
            let deadline = Command::QUERY_DEADLINE;
            job.add_step(Step::Tool(ToolStep { name, command, deadline, merges_streams: false }));
        }
        trial::add(&mut job, self.trial.clone());
        run(&job)?;
        let identity = |answer: &RunResult| {
            let found = Identity::parse(&String::from_utf8_lossy(&answer.stdout));
            found.filter(|_| answer.status == 0).ok_or_else(|| {
                let ending = answer.bad_exit().map(|exit| format!(": it {exit}"));
                let (line, ending) = (self.command.line(), ending.unwrap_or_default());
                Problem::breakdown(format!("`{line} --version` gives no version{ending}"))
                    .found(answer.printed())
            })
        };
        let answer = job.required_result(self.family.name())?;
        let tracer = identity(&answer)?;
        trial::check(&job, self.trial.as_ref())?;
        Ok(Versions {
            tracer,
            kernel: identity(&job.required_result("uname")?)?,
            libraries: String::from_utf8_lossy(&answer.stdout)
                .lines()
                .filter_map(library)
                .collect(),
        })
    }

    /// A result for each request, or a problem of the whole run. `deadline` is the time that the
    /// tracer has beyond its programs', and `run` runs a job on its machine.
    pub fn trace(
        &self,
        mut job: Job,
        requests: &[&Request<'_>],
        deadline: Duration,
        run: impl FnOnce(&Job) -> Result<()>,
    ) -> Result<Vec<Result<Trace, Problem>>, Problem> {
        self.add_helpers(&job)?;
        for (index, request) in requests.iter().enumerate() {
            job.add_program(index, request.program)?;
        }
        let programs: Duration = requests.iter().map(|request| request.program.deadline).sum();
        let (command, arch) = (self.command.clone(), self.arch);
        let batch = Batch { command, arch, requests, deadline: deadline + programs };
        self.family.prepare(&mut job, &batch)?;
        run(&job)?;
        let mut traces = self.family.collect(&job, &batch)?;
        for (trace, request) in traces.iter_mut().zip(requests) {
            if let (Ok(trace), Some(enough)) = (trace, request.situation.enough_events) {
                trace.end_after(enough);
            }
        }
        Ok(traces)
    }

    /// Writes what would serve `request` alone into `folder`, for a person to read.
    pub fn write_script(&self, request: &Request<'_>, folder: &Path) -> Result<()> {
        let Some((extension, script)) = self.family.script(request) else { return Ok(()) };
        write_file(&folder.join(format!("{}.{extension}", self.name)), script)
    }

    fn add_helpers(&self, job: &Job) -> Result<(), Problem> {
        let Some(helpers) = &self.helpers else { return Ok(()) };
        let built = self.helper_files.get_or_init(|| {
            let folder = tempfile::tempdir_in(job.folder()).at(job.folder())?;
            Ok((helpers.build)(folder.path())?)
        });
        for (name, contents) in built.as_ref().map_err(Problem::clone)? {
            job.add_file(name, contents)?;
        }
        Ok(())
    }
}
