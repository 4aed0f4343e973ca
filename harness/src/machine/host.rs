//! Runs jobs on this machine.

use std::io;
use std::path::Path;
use std::sync::LazyLock;
use std::sync::atomic::{AtomicUsize, Ordering};

use super::console::{Console, IDLE};
use super::job::{Job, OUT, SCRIPT};
use crate::base::error::{At, Result};
use crate::base::process::{Command, Group};
use crate::base::system::{self, Detacher};

const TRACEFS: &str = "/sys/kernel/tracing";

pub(crate) struct Host {
    /// Runs the programs of another architecture.
    pub emulator: Option<Command>,
    detacher: LazyLock<Option<Detacher>>,
}

/// Whether a job on the host can attach probes in the kernel. Root in a container or a user namespace is not enough.
pub(crate) fn has_privileges() -> bool {
    const CAP_SYS_ADMIN: u64 = 1 << 21;
    let read = |path| std::fs::read_to_string(path).unwrap_or_default();
    let status = read("/proc/self/status");
    let capabilities = status
        .lines()
        .find_map(|line| u64::from_str_radix(line.strip_prefix("CapEff:")?.trim(), 16).ok());
    system::user_id() == Some(0)
        && capabilities.is_some_and(|set| set & CAP_SYS_ADMIN != 0)
        && read("/proc/self/uid_map").split_whitespace().eq(["0", "0", "4294967295"])
        && Path::new("/sys/bus/event_source/devices/uprobe").exists()
}

impl Host {
    pub fn new(emulator: Option<Command>) -> Self {
        Self { emulator, detacher: LazyLock::new(|| Detacher::start().ok()) }
    }

    pub(super) fn run(&self, job: &Job) -> Result<()> {
        let (deadline, folder) = (job.seal()?, job.folder());
        // This shell says on its output that the script has run, and then stays until its input closes.
        let script =
            format!("sh {SCRIPT} 4>&1 </dev/null >{OUT}/job.log 2>&1; echo {IDLE}; read -r _");
        // Attaching may need tracefs, and a private namespace leaves the host's mounts as they are.
        let command = if has_privileges() {
            Command::new("unshare").args(["--pid", "--fork", "--mount-proc", "sh", "-c"]).arg(
                format!("[ -e {TRACEFS}/events ] || mount -t tracefs none {TRACEFS}; {script}"),
            )
        } else {
            Command::new("sh").args(["-c", &script])
        };
        // The environment is as bare as a guest's, so that the user's settings change no verdict.
        let environment = [
            ("PATH", std::env::var_os("PATH").unwrap_or_default()),
            ("USDT_CPU", next_cpu().to_string().into()),
        ];
        let ((input, keep), (said, output)) = (io::pipe().at(folder)?, io::pipe().at(folder)?);
        let group = {
            let expression = command.expression().dir(folder).full_env(environment);
            let expression = expression.stdin_file(input).stderr_to_stdout().stdout_file(output);
            Group::start_adopting(command.program(), &expression)?
        };
        Console::new("the host", said).wait_until_idle(Some(job), deadline)?;
        if let Some(detacher) = job.leaves_listener().then(|| self.detacher.as_ref()).flatten() {
            let _ = detacher.relieve(&group);
        }
        drop((group, keep));
        Ok(())
    }
}

/// Takes the processors that we may use in turn.
fn next_cpu() -> usize {
    static TURN: AtomicUsize = AtomicUsize::new(0);
    let mut cpus = system::allowed_processors().into_iter().cycle();
    cpus.nth(TURN.fetch_add(1, Ordering::Relaxed)).unwrap_or(0)
}
