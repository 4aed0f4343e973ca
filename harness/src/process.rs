//! Every child that the harness starts: each has a deadline, and none outlives us.

use std::collections::BTreeSet;
use std::ffi::OsString;
use std::fs::File;
use std::io::{self, PipeWriter, Read, Seek};
use std::os::unix::fs::PermissionsExt;
use std::os::unix::process::CommandExt;
use std::path::{Path, PathBuf};
use std::process::ExitStatus;
use std::sync::atomic::{AtomicBool, Ordering};
use std::sync::{LazyLock, Mutex, MutexGuard, PoisonError};
use std::time::Duration;

use nix::errno::Errno;
use nix::sys::signal::{Signal, killpg};
use nix::sys::wait::waitpid;
use nix::unistd::Pid;
use signal_hook::consts::{SIGHUP, SIGINT, SIGTERM};

use crate::error::{At, Error, Result};
use crate::text::{abridged, shell_line};

/// Held while starting a child, too.
static GROUPS: Mutex<BTreeSet<Pid>> = Mutex::new(BTreeSet::new());
static INTERRUPTED: AtomicBool = AtomicBool::new(false);

/// The time, in seconds and nanoseconds, before any case was read.
pub(crate) static STARTED: LazyLock<(i64, i64)> = LazyLock::new(|| {
    let now = std::time::UNIX_EPOCH.elapsed().unwrap_or_default();
    (now.as_secs().cast_signed(), now.subsec_nanos().into())
});

/// Does `work` while no child is between its fork and its exec.
pub(crate) fn while_none_starts<T>(work: impl FnOnce() -> T) -> T {
    let _groups = lock(&GROUPS);
    work()
}

/// Locks data that stays valid even if another thread has panicked.
pub(crate) fn lock<T>(mutex: &Mutex<T>) -> MutexGuard<'_, T> {
    mutex.lock().unwrap_or_else(PoisonError::into_inner)
}

/// Makes Ctrl-C, SIGTERM and SIGHUP end every child, so that work in progress returns
/// [`Error::Interrupted`] and cleans up. A second signal exits at once.
pub fn stop_children_on_signals() -> io::Result<()> {
    let mut signals = signal_hook::iterator::Signals::new([SIGINT, SIGTERM, SIGHUP])?;
    std::thread::spawn(move || {
        for signal in &mut signals {
            if INTERRUPTED.swap(true, Ordering::SeqCst) {
                std::process::exit(128 + signal);
            }
            for &group in lock(&GROUPS).iter() {
                let _ = killpg(group, Signal::SIGKILL);
            }
        }
    });
    Ok(())
}

/// Whether a signal has asked us to stop.
pub fn is_interrupted() -> bool {
    INTERRUPTED.load(Ordering::SeqCst)
}

/// A child and all its descendants, which end when this is dropped.
pub(crate) struct Group {
    id: Pid,
    child: Option<duct::Handle>,
    /// Leads the group, and kills it when its input closes. That covers the ways of dying that
    /// give us no chance to, such as SIGKILL.
    watchdog: duct::Handle,
    _watchdog_input: PipeWriter,
}

impl Group {
    pub fn start(program: &Path, expression: &duct::Expression) -> Result<Self> {
        let mut groups = lock(&GROUPS);
        if is_interrupted() {
            return Err(Error::Interrupted);
        }
        // Orphans then become our children, so that we can wait until they are really gone.
        nix::sys::prctl::set_child_subreaper(true).at(program)?;
        let (reader, writer) = io::pipe().at(program)?;
        let watchdog = duct::cmd!("/bin/sh", "-c", "read -r _; kill -s KILL 0");
        let watchdog =
            start_in(0, &watchdog.stdin_file(reader).stdout_null().stderr_null()).at("/bin/sh")?;
        let id = Pid::from_raw(watchdog.pids()[0].cast_signed());
        let child = start_in(id.as_raw(), expression);
        groups.insert(id);
        drop(groups);
        let mut group = Self { id, child: None, watchdog, _watchdog_input: writer };
        group.child = Some(child.at(program)?);
        Ok(group)
    }

    /// The ids of its processes.
    pub fn members(&self) -> Vec<i32> {
        let all = std::fs::read_dir("/proc").into_iter().flatten().flatten();
        let ids = all.filter_map(|entry| entry.file_name().to_str()?.parse().ok());
        ids.filter(|&id| nix::unistd::getpgid(Some(Pid::from_raw(id))) == Ok(self.id)).collect()
    }

    /// The child's status, or `None` if it is still running after `deadline`.
    fn wait(&self, deadline: Duration) -> io::Result<Option<ExitStatus>> {
        let Some(child) = &self.child else { return Ok(None) };
        Ok(child.wait_timeout(deadline)?.map(|output| output.status))
    }
}

fn start_in(group: i32, expression: &duct::Expression) -> io::Result<duct::Handle> {
    let join_group = move |command: &mut std::process::Command| {
        command.process_group(group);
        Ok(())
    };
    expression.unchecked().before_spawn(join_group).start()
}

impl Drop for Group {
    fn drop(&mut self) {
        // The watchdog is not reaped yet, so the id cannot have passed to anyone else.
        let _ = killpg(self.id, Signal::SIGKILL);
        lock(&GROUPS).remove(&self.id);
        for handle in self.child.iter().chain([&self.watchdog]) {
            // In case the child has left the group.
            let _ = handle.kill();
            let _ = handle.wait();
        }
        let members = Pid::from_raw(-self.id.as_raw());
        while matches!(waitpid(members, None), Ok(_) | Err(Errno::EINTR)) {}
    }
}

/// A program and its arguments.
#[derive(Clone, Debug)]
pub(crate) struct Command {
    words: Vec<OsString>,
}

/// A command that has ended.
pub(crate) struct Finished {
    /// `None` if it was killed at its deadline.
    pub status: Option<ExitStatus>,
    pub stdout: String,
    pub stderr: String,
}

impl Command {
    /// Enough for a question such as `--version`, on a loaded machine.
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
        // Files, because a stray grandchild would keep a pipe open.
        let scratch = || {
            let file = tempfile::tempfile().at(std::env::temp_dir())?;
            Ok::<_, Error>((file.try_clone().at(self.program())?, file))
        };
        let ((stdout_writer, stdout), (stderr_writer, stderr)) = (scratch()?, scratch()?);
        let expression = prepare(self.expression()).stdin_null();
        let expression = expression.stdout_file(stdout_writer).stderr_file(stderr_writer);
        let status = Group::start(self.program(), &expression)?.wait(deadline).at(self.program())?;
        if is_interrupted() {
            return Err(Error::Interrupted);
        }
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

/// The folders of `PATH`, and those with tools such as `mke2fs` that users need no root for.
pub(crate) fn program_folders() -> Vec<PathBuf> {
    let path = std::env::var_os("PATH").unwrap_or_default();
    std::env::split_paths(&path).chain(["/usr/sbin".into(), "/sbin".into()]).collect()
}

/// The absolute path of a program given by name or by path.
pub(crate) fn find_program(name: impl AsRef<Path>) -> Option<PathBuf> {
    let name = name.as_ref();
    let folders =
        if name.components().count() > 1 { vec![PathBuf::new()] } else { program_folders() };
    let is_program = |path: &PathBuf| {
        path.metadata().is_ok_and(|file| file.is_file() && file.permissions().mode() & 0o111 != 0)
    };
    std::path::absolute(folders.iter().map(|folder| folder.join(name)).find(is_program)?).ok()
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
