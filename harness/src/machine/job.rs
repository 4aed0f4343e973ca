//! A job: a folder with a shell script, which leaves its results in `out`.

use std::fs;
use std::path::{Path, PathBuf};
use std::time::Duration;

use nix::sys::signal::Signal;
use tempfile::TempDir;

use crate::error::{At, Result};
use crate::files::write_program;
use crate::report::must_be_reproducible;
use crate::text::abridged;
use crate::{Failure, Stage};

pub(super) const SCRIPT: &str = "run.sh";
pub(super) const OUT: &str = "out";
/// Time for the script's own work around each program, under emulation on a loaded host.
const OVERHEAD: Duration = Duration::from_secs(30);

/// A built case, ready to be copied into jobs.
#[derive(Debug)]
pub(crate) struct Program {
    pub folder: PathBuf,
    /// The executable and its shared libraries.
    pub files: Vec<String>,
    /// Of those files.
    pub digest: String,
    pub deadline: Duration,
}

pub(crate) struct Job {
    folder: TempDir,
    script: String,
    deadline: Duration,
    /// Whether a tracer is still attached when the script ends, for the machine to end.
    pub leaves_tracer: bool,
}

/// How a program ended, and what it printed.
#[derive(Clone, Debug)]
pub(crate) struct Ran {
    /// As a shell reports it.
    pub status: i32,
    pub stdout: Vec<u8>,
    pub stderr: String,
}

impl Job {
    pub fn new(scratch: &Path) -> Result<Self> {
        let folder = tempfile::Builder::new().prefix("job-").tempdir_in(scratch).at(scratch)?;
        fs::create_dir(folder.path().join(OUT)).at(folder.path())?;
        // A wrong value is often an address, or a part of one.
        let fixed = if must_be_reproducible() {
            "USDT_RANDOMISED=\nsettle() { exec env -i PATH=\"$PATH\" linux64 -R \"$@\"; }\n"
        } else {
            ""
        };
        Ok(Self {
            folder,
            script: include_str!("job.sh").to_owned() + fixed,
            deadline: OVERHEAD,
            leaves_tracer: false,
        })
    }

    pub fn add_file(&self, name: &str, contents: impl AsRef<[u8]>) -> Result<()> {
        write_program(&self.folder().join(name), contents)
    }

    /// Puts `program` in the folder `name`. It is a copy, since a probe attaches to a file's inode,
    /// and a link would let another job's tracer see it.
    pub fn add_program(&self, name: usize, program: &Program) -> Result<()> {
        program.files.iter().try_for_each(|file| {
            let source = program.folder.join(file);
            self.add_file(&format!("{name}/{file}"), fs::read(&source).at(source)?)
        })
    }

    /// Appends shell code that ends by itself within `limit`.
    pub fn add_step(&mut self, code: &str, limit: Duration) {
        self.script.push_str(code);
        self.script.push('\n');
        self.deadline += limit + Duration::from_secs(2);
    }

    pub fn folder(&self) -> &Path {
        self.folder.path()
    }

    /// Writes the script, and returns how long it may take.
    pub(super) fn seal(&self) -> Result<Duration> {
        self.add_file(SCRIPT, &self.script).map(|()| self.deadline)
    }

    /// What `out/NAME.status`, `.stdout` and `.stderr` hold, if the script got that far.
    pub fn result(&self, name: impl std::fmt::Display) -> Option<Ran> {
        let read = |suffix| self.read(&format!("{name}.{suffix}"));
        Some(Ran {
            status: String::from_utf8(read("status")?).ok()?.trim().parse().ok()?,
            stdout: read("stdout")?,
            stderr: String::from_utf8_lossy(&read("stderr")?).into_owned(),
        })
    }

    pub fn required_result(&self, name: impl std::fmt::Display) -> Result<Ran, Failure> {
        self.result(name)
            .ok_or_else(|| Failure::new(Stage::Setup, "the job left no result").found(self.log()))
    }

    /// What the script itself printed, which explains a missing result.
    pub fn log(&self) -> String {
        abridged(&String::from_utf8_lossy(&self.read("job.log").unwrap_or_default()))
    }

    /// A file that the script has left in `out`.
    pub fn read(&self, file: &str) -> Option<Vec<u8>> {
        fs::read(self.folder().join(OUT).join(file)).ok()
    }
}

impl Ran {
    /// `timeout` gives 124, or 137 if it had to follow up with SIGKILL.
    pub fn has_timed_out(&self) -> bool {
        matches!(self.status, 124 | 137)
    }

    /// What went wrong, if anything.
    pub fn complaint(&self) -> Option<String> {
        Some(match (self.status, Signal::try_from(self.status - 128)) {
            (0, _) => return None,
            (_, Ok(Signal::SIGKILL)) => "timed out or was killed".to_owned(),
            _ if self.has_timed_out() => "timed out (status 124)".to_owned(),
            (_, Ok(signal)) => format!("crashed with {signal} (status {})", self.status),
            (status, _) => format!("exited with status {status}"),
        })
    }

    pub fn printed(&self) -> String {
        abridged(&format!("{}{}", String::from_utf8_lossy(&self.stdout), self.stderr))
    }
}
