//! Process groups, which end when they are dropped, at a signal, or when we die.

use std::collections::BTreeSet;
use std::io::{self, PipeWriter};
use std::os::unix::process::CommandExt;
use std::path::Path;
use std::process::ExitStatus;
use std::sync::Mutex;
use std::sync::atomic::{AtomicBool, Ordering};
use std::time::Duration;

use nix::errno::Errno;
use nix::sys::signal::{Signal, killpg};
use nix::sys::wait::waitpid;
use nix::unistd::Pid;
use signal_hook::consts::{SIGHUP, SIGINT, SIGTERM};

use crate::base::error::{At, Error, Result};
use crate::base::sync::lock;

/// The groups that are alive. The lock is also held while a child is being started.
static GROUPS: Mutex<BTreeSet<Pid>> = Mutex::new(BTreeSet::new());
static INTERRUPTED: AtomicBool = AtomicBool::new(false);

/// Does `work` while no child is between its fork and its exec.
pub(crate) fn while_none_starts<T>(work: impl FnOnce() -> T) -> T {
    let _groups = lock(&GROUPS);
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
    pub(super) fn wait(&self, deadline: Duration) -> io::Result<Option<ExitStatus>> {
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
            // The child may have left the group.
            let _ = handle.kill();
            let _ = handle.wait();
        }
        let members = Pid::from_raw(-self.id.as_raw());
        while matches!(waitpid(members, None), Ok(_) | Err(Errno::EINTR)) {}
    }
}
