//! What the harness asks of a family of tracers.

use std::fmt;
use std::panic::RefUnwindSafe;
use std::path::{Path, PathBuf};
use std::time::Duration;

use usdt_notes::Architecture;

use super::request::Request;
use crate::base::error::Result;
use crate::base::process::{Command, find_program};
use crate::base::version::Version;
use crate::host::{Cache, Missing, Root};
use crate::machine::Job;
use crate::model::{MOST_SLOTS, Problem, Situation, Trace};

pub(crate) trait TracerFamily: Sync + RefUnwindSafe {
    /// Its word in `matrix.toml` and in conditions.
    fn name(&self) -> &'static str;

    /// The Debian package that has it. Without one, it is a part of the `usdt` command.
    fn debian_package(&self) -> Option<&'static str>;

    /// What it takes to trace on the host. Where that is lacking, it runs in a guest.
    fn needs(&self) -> Needs;

    /// Whether it runs a case's `bpftrace:` clauses.
    fn runs_clauses(&self) -> bool {
        false
    }

    /// Whether it can come to a program in this way. A case has no cells for one that cannot.
    fn can_arrange(&self, situation: &Situation) -> bool {
        *situation == Situation::default()
    }

    /// How many of a probe's slots this version reads.
    fn most_slots(&self, _: &Version, _: Architecture) -> u32 {
        MOST_SLOTS
    }

    /// The work of attaching to a request's probes, counted in ordinary sites.
    fn attaching_cost(&self, request: &Request<'_>, _: Architecture) -> usize {
        request.notes.sites
    }

    /// Text that its own file holds. A wrapper lacks it, and what that runs cannot be known.
    fn signature(&self) -> &'static str;

    /// How it gets at a program.
    fn method(&self) -> Method;

    /// The file that `program` in `matrix.toml` stands for.
    fn find(&self, program: &Path) -> Option<PathBuf> {
        find_program(program)
    }

    /// The command that starts a build on the host.
    fn installed_command(&self, file: &Path) -> Command {
        Command::new(file)
    }

    /// The command that starts Debian's build, which jobs find unpacked in `folder`.
    fn unpacked_command(&self, root: &Root, folder: &Path) -> Command {
        root.command(folder, self.name())
    }

    /// The command that prints its version. It may then print the paths of libraries whose
    /// versions matter, one a line.
    fn version_command(&self, tracer: Command) -> Command {
        tracer.arg("--version")
    }

    /// A command that has it do a trifle of work without any program, and print the sum of 4000
    /// and 567. A build that fails at that cannot start, whatever it would make of probes.
    fn trial_command(&self, _tracer: Command) -> Option<Command> {
        None
    }

    /// What has to be built for this source, and put into each of its jobs.
    fn helpers(&self, _: &Source, _: Architecture, _: &Cache) -> Result<Option<Helpers>, Missing> {
        Ok(None)
    }

    /// Adds the files and steps for one run that serves the whole batch. The job has the programs.
    fn prepare(&self, job: &mut Job, batch: &Batch<'_>) -> Result<()>;

    /// A result for each request, or a problem of the whole run.
    fn collect(&self, job: &Job, batch: &Batch<'_>)
    -> Result<Vec<Result<Trace, Problem>>, Problem>;

    /// The extension and the text of a script that serves `request` alone, for a person to read.
    fn script(&self, _: &Request<'_>) -> Option<(&'static str, String)> {
        None
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Needs {
    Nothing,
    NativeProgram,
    NativeProgramAndRoot,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Method {
    /// It attaches to the files of a whole batch, so one probe that it refuses ends the run for all.
    Uprobes,
    /// It starts each program in turn, and stops it with SIGTRAP at each probe.
    Breakpoints,
}

/// Where a tracer of the matrix comes from.
pub(crate) enum Source {
    Installed(PathBuf),
    Debian(Root),
}

/// Files that are built on the host for a tracer.
pub(crate) struct Helpers {
    /// What they are built from.
    pub inputs: Vec<PathBuf>,
    /// Builds them in an empty folder.
    pub build: Box<BuildHelpers>,
}

type BuildHelpers = dyn Fn(&Path) -> Result<HelperFiles> + Send + Sync;

/// The name and the contents of each.
pub(crate) type HelperFiles = Vec<(&'static str, Vec<u8>)>;

/// The requests that one run of a tracer serves. One that cannot share a run is alone in its batch.
pub(crate) struct Batch<'a> {
    pub command: Command,
    pub arch: Architecture,
    pub requests: &'a [&'a Request<'a>],
    /// The time that the tracer has, its programs' included.
    pub deadline: Duration,
}

impl PartialEq for dyn TracerFamily {
    fn eq(&self, other: &Self) -> bool {
        self.name() == other.name()
    }
}

impl fmt::Debug for dyn TracerFamily {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(self.name())
    }
}
