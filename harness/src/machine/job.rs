//! A job: a folder with a shell script, which leaves its results in `out`.

use std::fs;
use std::os::unix::fs::PermissionsExt;
use std::path::{Path, PathBuf};
use std::time::Duration;

use nix::sys::signal::Signal;
use tempfile::TempDir;

use crate::error::{At, Result, write_file};
use crate::text::abridged;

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
    pub deadline: Duration,
}

pub(crate) struct Job {
    folder: TempDir,
    script: String,
    deadline: Duration,
}

/// How a program ended, and what it printed.
#[derive(Debug)]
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
        Ok(Self { folder, script: include_str!("job.sh").to_owned(), deadline: OVERHEAD })
    }

    pub fn add_file(&self, name: &str, contents: impl AsRef<[u8]>) -> Result<()> {
        let path = self.folder().join(name);
        write_file(&path, contents)?;
        fs::set_permissions(&path, fs::Permissions::from_mode(0o755)).at(path)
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

    pub(super) fn folder(&self) -> &Path {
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

    /// What the script itself printed, which explains a missing result.
    pub fn log(&self) -> String {
        abridged(&String::from_utf8_lossy(&self.read("job.log").unwrap_or_default()))
    }

    fn read(&self, file: &str) -> Option<Vec<u8>> {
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
