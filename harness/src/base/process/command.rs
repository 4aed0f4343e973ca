//! A command that runs to its end, or to its deadline.

use std::ffi::OsString;
use std::fs::File;
use std::io::{self, Read, Seek};
use std::path::{Path, PathBuf};
use std::process::ExitStatus;
use std::time::Duration;

use crate::base::activity::Waiting;
use crate::base::error::{At, Error, Result};
use crate::base::system::{Group, check_interrupted};
use crate::base::text::{abridged, shell_line};

/// A program and its arguments.
#[derive(Clone, Debug)]
pub(crate) struct Command {
    words: Vec<OsString>,
}

/// A command that has ended.
pub(crate) struct Finished {
    /// This is `None` if it was killed at its deadline.
    pub status: Option<ExitStatus>,
    pub stdout: String,
    pub stderr: String,
}

impl Command {
    /// This is enough for a question such as `--version`, even on a loaded machine.
    pub const QUERY_DEADLINE: Duration = Duration::from_secs(60);

    pub fn new(program: impl Into<OsString>) -> Self {
        Self { words: vec![program.into()] }
    }

    pub fn arg(self, argument: impl Into<OsString>) -> Self {
        self.args([argument])
    }

    pub fn args(mut self, arguments: impl IntoIterator<Item = impl Into<OsString>>) -> Self {
        self.words.extend(arguments.into_iter().map(Into::into));
        self
    }

    pub fn program(&self) -> &Path {
        Path::new(&self.words[0])
    }

    pub fn words(&self) -> &[OsString] {
        &self.words
    }

    /// Its words that are paths of files.
    pub fn files(&self) -> impl Iterator<Item = PathBuf> {
        self.words.iter().map(PathBuf::from).filter(|path| path.is_absolute() && path.is_file())
    }

    /// The command as a shell would take it.
    pub fn line(&self) -> String {
        shell_line(&self.words)
    }

    pub fn expression(&self) -> duct::Expression {
        duct::cmd(&self.words[0], &self.words[1..]).env("LC_ALL", "C")
    }

    /// Runs the command with the folder or environment that `prepare` gives it.
    pub fn run(
        &self,
        deadline: Duration,
        prepare: impl FnOnce(duct::Expression) -> duct::Expression,
    ) -> Result<Finished> {
        // The output goes to files, because a stray grandchild would keep a pipe open.
        let scratch = || {
            let file = tempfile::tempfile().at(std::env::temp_dir())?;
            Ok::<_, Error>((file.try_clone().at(self.program())?, file))
        };
        let ((stdout_writer, stdout), (stderr_writer, stderr)) = (scratch()?, scratch()?);
        let expression = prepare(self.expression()).stdin_null();
        let expression = expression.stdout_file(stdout_writer).stderr_file(stderr_writer);
        let name = self.program().file_name().unwrap_or_default().display();
        let source = self.files().filter(|file| file != self.program()).last();
        let _waiting = Waiting::begin(match source {
            Some(file) => format!("{name} on {}", file.display()),
            None => name.to_string(),
        });
        let status = Group::start(self.program(), &expression)?.wait(deadline).at(self.program())?;
        check_interrupted()?;
        let read = |file| read_from_start(file).at(self.program());
        Ok(Finished { status, stdout: read(stdout)?, stderr: read(stderr)? })
    }

    /// The standard output of a command that must succeed.
    pub fn output(&self, deadline: Duration) -> Result<String> {
        let finished = self.run(deadline, |expression| expression)?;
        match finished.complaint() {
            None => Ok(finished.stdout),
            Some(complaint) => {
                Err(Error::Other(format!("`{}` {complaint}\n{}", self.line(), finished.printed())))
            }
        }
    }

    /// The answer to a quick question, or `None` if the program is absent or refuses it.
    pub fn ask(self, arguments: &[&str]) -> Option<String> {
        let answer = self.args(arguments).output(Self::QUERY_DEADLINE).ok()?;
        Some(answer.trim().to_owned())
    }
}

impl Finished {
    /// What went wrong, if anything.
    pub fn complaint(&self) -> Option<String> {
        match self.status {
            Some(status) if status.success() => None,
            Some(status) => Some(format!("failed ({status})")),
            None => Some("timed out".to_owned()),
        }
    }

    pub fn printed(&self) -> String {
        abridged(&format!("{}{}", self.stdout, self.stderr))
    }
}

fn read_from_start(mut file: File) -> io::Result<String> {
    const LIMIT: u64 = 16 << 20;
    let mut bytes = Vec::new();
    file.rewind()?;
    file.take(LIMIT).read_to_end(&mut bytes)?;
    Ok(String::from_utf8_lossy(&bytes).into_owned())
}

#[cfg(test)]
mod tests {
    use super::*;

    fn assert_grandchild_ends(script: &str, deadline: Duration) -> Finished {
        let finished = Command::new("sh").args(["-c", script]).run(deadline, |e| e).unwrap();
        let grandchild: u32 = finished.stdout.trim().parse().unwrap();
        assert!(!Path::new(&format!("/proc/{grandchild}")).exists());
        finished
    }

    #[test]
    fn a_deadline_ends_grandchildren_too() {
        let finished =
            assert_grandchild_ends("tail -f /dev/null & echo $!; wait", Duration::from_secs(2));
        assert_eq!(finished.complaint().unwrap(), "timed out");
    }

    #[test]
    fn a_child_that_succeeds_leaves_nothing_behind() {
        let finished =
            assert_grandchild_ends("tail -f /dev/null & echo $!", Command::QUERY_DEADLINE);
        assert_eq!(finished.complaint(), None);
    }
}
