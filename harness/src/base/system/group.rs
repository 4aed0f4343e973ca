//! Process groups, which end when they are dropped, at a signal, or when we die.

use std::collections::BTreeMap;
use std::io::{self, PipeWriter, Write};
use std::os::unix::process::CommandExt;
use std::path::Path;
use std::process::ExitStatus;
use std::sync::Mutex;
use std::sync::atomic::{AtomicBool, Ordering};
use std::time::Duration;

use nix::errno::Errno;
use nix::sys::prctl::set_child_subreaper;
use nix::sys::signal::{Signal, killpg};
use nix::sys::wait::{Id, WaitPidFlag, waitid, waitpid};
use nix::unistd::Pid;
use signal_hook::consts::{SIGHUP, SIGINT, SIGTERM};

use crate::base::error::{At, Error, Result};
use crate::base::sync::lock;

/// The shell function `end_descendants`.
pub(crate) const END_DESCENDANTS: &str = include_str!("descendants.sh");
/// It may be told of a child that adopts orphans, and then waits for its input to close.
const WATCHDOG: &str = r#"
if read -r child; then read -r _; kill -s STOP "$child"; end_descendants "$child"; fi
kill -s KILL 0"#;

/// The input of each group's watchdog. The lock is also held while a child is being started.
static LIFELINES: Mutex<BTreeMap<Pid, PipeWriter>> = Mutex::new(BTreeMap::new());
static INTERRUPTED: AtomicBool = AtomicBool::new(false);

/// Does `work` while no child is between its fork and its exec.
pub(crate) fn while_none_starts<T>(work: impl FnOnce() -> T) -> T {
    let _lifelines = lock(&LIFELINES);
    work()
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
            lock(&LIFELINES).clear();
        }
    });
    Ok(())
}

/// Long work that starts no child calls this, so that a signal stops it too.
pub(crate) fn check_interrupted() -> Result<()> {
    if is_interrupted() { Err(Error::Interrupted) } else { Ok(()) }
}

/// Whether a signal has asked us to stop.
pub fn is_interrupted() -> bool {
    INTERRUPTED.load(Ordering::SeqCst)
}

/// A child and its process group, which end when this is dropped.
pub(crate) struct Group {
    id: Pid,
    child: Option<duct::Handle>,
    /// This leads the group, and kills it when its input closes. That covers the ways of dying
    /// that give us no chance to, such as SIGKILL.
    watchdog: duct::Handle,
}

impl Group {
    pub fn start(program: &Path, expression: &duct::Expression) -> Result<Self> {
        Self::start_with(program, expression, false)
    }

    /// Starts a child that adopts its orphaned descendants, so that even those that leave the
    /// group end with it. The child must not exit by itself, as its id is used to find them.
    pub fn start_adopting(program: &Path, expression: &duct::Expression) -> Result<Self> {
        let adopt_orphans = |command: &mut std::process::Command| {
            // SAFETY: between fork and exec, the closure makes one system call and nothing else.
            unsafe { command.pre_exec(|| Ok(set_child_subreaper(true)?)) };
            Ok(())
        };
        Self::start_with(program, &expression.before_spawn(adopt_orphans), true)
    }

    fn start_with(program: &Path, expression: &duct::Expression, adopts: bool) -> Result<Self> {
        let mut lifelines = lock(&LIFELINES);
        check_interrupted()?;
        // Orphans then become our children, so that we can wait until they are really gone.
        set_child_subreaper(true).at(program)?;
        let (reader, mut lifeline) = io::pipe().at(program)?;
        let watchdog = duct::cmd!("/bin/sh", "-c", [END_DESCENDANTS, WATCHDOG].concat());
        let watchdog =
            start_in(0, &watchdog.stdin_file(reader).stdout_null().stderr_null()).at("/bin/sh")?;
        let id = Pid::from_raw(watchdog.pids()[0].cast_signed());
        let child = start_in(id.as_raw(), expression);
        let told = match &child {
            Ok(child) if adopts => writeln!(lifeline, "{}", child.pids()[0]),
            _ => Ok(()),
        };
        lifelines.insert(id, lifeline);
        drop(lifelines);
        let mut group = Self { id, child: None, watchdog };
        group.child = Some(child.at(program)?);
        told.at("/bin/sh").map(|()| group)
    }

    /// The ids of its processes.
    pub fn members(&self) -> Vec<i32> {
        let all = std::fs::read_dir("/proc").into_iter().flatten().flatten();
        let ids = all.filter_map(|entry| entry.file_name().to_str()?.parse().ok());
        ids.filter(|&id| nix::unistd::getpgid(Some(Pid::from_raw(id))) == Ok(self.id)).collect()
    }

    /// The child's status, or `None` if it is still running after `deadline`.
    pub fn wait(&self, deadline: Duration) -> io::Result<Option<ExitStatus>> {
        let Some(child) = &self.child else { return Ok(None) };
        Ok(child.wait_timeout(deadline)?.map(|output| output.status))
    }
}

/// Has `command` start as the leader of a new process group, which nothing here ends.
pub(crate) fn give_own_group(command: &mut std::process::Command) {
    command.process_group(0);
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
        lock(&LIFELINES).remove(&self.id);
        // A stopped watchdog would never end, and the kill below then does its work.
        let until_done = WaitPidFlag::WEXITED | WaitPidFlag::WSTOPPED | WaitPidFlag::WNOWAIT;
        while waitid(Id::Pid(self.id), until_done) == Err(Errno::EINTR) {}
        // The watchdog is not reaped yet, so the id cannot have passed to anyone else.
        let _ = killpg(self.id, Signal::SIGKILL);
        for handle in self.child.iter().chain([&self.watchdog]) {
            // The child may have left the group.
            let _ = handle.kill();
            let _ = handle.wait();
        }
        let members = Pid::from_raw(-self.id.as_raw());
        while matches!(waitpid(members, None), Ok(_) | Err(Errno::EINTR)) {}
    }
}
