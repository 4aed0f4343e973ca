//! Runs jobs on this machine.

use std::path::Path;
use std::sync::atomic::{AtomicUsize, Ordering};

use nix::sched::{CpuSet, sched_getaffinity};
use nix::unistd::{Pid, geteuid};

use super::job::{Job, OUT, SCRIPT};
use crate::error::{Error, Result, write_file};
use crate::process::Command;

const TRACEFS: &str = "/sys/kernel/tracing";

/// Whether bpftrace can run here. Root in a container or a user namespace is not enough.
pub(super) fn can_trace() -> bool {
    const CAP_SYS_ADMIN: u64 = 1 << 21;
    let read = |path| std::fs::read_to_string(path).unwrap_or_default();
    let status = read("/proc/self/status");
    let capabilities = status
        .lines()
        .find_map(|line| u64::from_str_radix(line.strip_prefix("CapEff:")?.trim(), 16).ok());
    geteuid().is_root()
        && capabilities.is_some_and(|set| set & CAP_SYS_ADMIN != 0)
        && read("/proc/self/uid_map").split_whitespace().eq(["0", "0", "4294967295"])
        && Path::new("/sys/bus/event_source/devices/uprobe").exists()
}

pub(super) fn run(job: &Job) -> Result<()> {
    let deadline = job.seal()?;
    // Newer tracers need tracefs, and a private namespace leaves the host's mounts as they are. One
    // for processes ends them all with the job, even those that start a session of their own.
    let start =
        format!("[ -e {TRACEFS}/events ] || mount -t tracefs none {TRACEFS}; exec sh {SCRIPT}");
    let command =
        Command::new("unshare").args(["--pid", "--fork", "--mount-proc", "sh", "-c", &start]);
    // As bare as a guest's, so that the user's BPFTRACE_* settings change no verdict.
    let environment = [
        ("PATH", std::env::var_os("PATH").unwrap_or_default()),
        ("USDT_CPU", next_cpu().to_string().into()),
    ];
    let finished =
        command.run(deadline, |expression| expression.dir(job.folder()).full_env(environment))?;
    write_file(&job.folder().join(OUT).join("job.log"), finished.printed())?;
    finished.status.map(drop).ok_or_else(|| Error::Other("a job on the host timed out".to_owned()))
}

/// Takes the processors that we may use in turn.
fn next_cpu() -> usize {
    static TURN: AtomicUsize = AtomicUsize::new(0);
    let allowed = sched_getaffinity(Pid::from_raw(0)).unwrap_or_default();
    let mut cpus = (0..CpuSet::count()).filter(|&cpu| allowed.is_set(cpu).unwrap_or(false)).cycle();
    cpus.nth(TURN.fetch_add(1, Ordering::Relaxed)).unwrap_or(0)
}
