//! A tracer that has answered on its machine.

use std::path::Path;
use std::time::Duration;

use usdt_notes::Arch;

use super::{Launch, Request, Trace, bpftrace, builtin, gdb, libbpf, watcher};
use crate::error::Result;
use crate::machine::Job;
use crate::matrix::TracerFamily;
use crate::process::Command;
use crate::version::Identity;
use crate::{Failure, Stage};

/// What a tracer says of itself and of its kernel.
#[derive(Clone, Debug, serde::Serialize, serde::Deserialize)]
pub(crate) struct Greeting {
    pub tracer: Identity,
    pub kernel: Identity,
}

pub(crate) struct Driver {
    pub launch: Launch,
    arch: Arch,
    loader: libbpf::Loader,
}

impl Driver {
    pub fn new(launch: Launch, arch: Arch) -> Self {
        Self { launch, arch, loader: libbpf::Loader::default() }
    }

    pub fn family(&self) -> TracerFamily {
        self.launch.family
    }

    /// Asks for its version. `run` runs a job on the tracer's machine.
    pub fn greet(
        &self,
        mut job: Job,
        run: impl FnOnce(&Job) -> Result<()>,
    ) -> Result<Greeting, Failure> {
        self.equip(&job)?;
        let command = self.launch.command.line();
        let step = format!(
            "(uname -r && {command} --version) >out/version.stdout 2>out/version.stderr; echo $? >out/version.status"
        );
        job.add_step(&step, Command::QUERY_DEADLINE);
        run(&job)?;
        let ran = job.result("version");
        let answer = ran.as_ref().filter(|ran| ran.status == 0).and_then(|ran| {
            let (kernel, version) = std::str::from_utf8(&ran.stdout).ok()?.split_once('\n')?;
            Some(Greeting { kernel: Identity::parse(kernel)?, tracer: Identity::parse(version)? })
        });
        answer.ok_or_else(|| {
            Failure::new(Stage::Setup, format!("`{command} --version` gives no version"))
                .found(ran.map_or_else(|| job.log(), |ran| ran.printed()))
        })
    }

    fn equip(&self, job: &Job) -> Result<(), Failure> {
        self.launch.libbpf.as_ref().map_or(Ok(()), |kit| self.loader.add_to(job, kit, self.arch))
    }

    /// Writes what would serve `request` alone into `folder`, for a person to read.
    pub fn write_script(&self, request: &Request<'_>, stem: &str, folder: &Path) -> Result<()> {
        let (extension, script) = match self.family() {
            TracerFamily::Bpftrace => ("bt", bpftrace::script(&[request])),
            TracerFamily::Gdb => ("gdb", gdb::script(0, request)),
            TracerFamily::Libbpf | TracerFamily::Builtin => return Ok(()),
        };
        crate::files::write_file(&folder.join(format!("{stem}.{extension}")), script)
    }

    /// Fills `job` with one run of the tracer that serves all of `requests`. At most one may have
    /// clauses, whose output could not be told apart otherwise.
    pub fn prepare(
        &self,
        job: &mut Job,
        requests: &[&Request<'_>],
        deadline: Duration,
    ) -> Result<(), Failure> {
        self.equip(job)?;
        for (index, request) in requests.iter().enumerate() {
            job.add_program(index, request.program)?;
        }
        let programs: Duration = requests.iter().map(|request| request.program.deadline).sum();
        let (command, limit) = (self.launch.command.clone(), deadline + programs);
        let watcher = match self.family() {
            TracerFamily::Builtin => return Ok(builtin::prepare(job, command, requests)?),
            TracerFamily::Gdb => return Ok(gdb::prepare(job, command, requests, limit)?),
            TracerFamily::Bpftrace => bpftrace::prepare(job, command, requests)?,
            TracerFamily::Libbpf => libbpf::prepare(job, command, requests)?,
        };
        Ok(watcher::prepare(job, &watcher, requests, self.arch, limit)?)
    }

    /// A result for each request, or a failure of the whole run.
    pub fn collect(
        &self,
        job: &Job,
        requests: &[&Request<'_>],
    ) -> Result<Vec<Result<Trace, Failure>>, Failure> {
        match self.family() {
            TracerFamily::Builtin => Ok(builtin::collect(job, requests)),
            TracerFamily::Gdb => gdb::collect(job, requests),
            family => {
                Ok(watcher::collect(job, family.name(), requests)?.into_iter().map(Ok).collect())
            }
        }
    }
}
