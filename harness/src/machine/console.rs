//! The lines that a machine prints while it works.

use std::io::{BufRead, BufReader, PipeReader};
use std::sync::mpsc::{self, Receiver, RecvTimeoutError};
use std::time::{Duration, Instant};

use super::job::Job;
use crate::base::activity::Waiting;
use crate::base::error::{Error, Result};
use crate::base::process::check_interrupted;
use crate::base::text::abridged;

/// A machine prints this whenever it has no job to run.
pub(super) const IDLE: &str = "usdt-machine-idle";

pub(super) struct Console {
    /// What to call the machine in a message.
    name: &'static str,
    lines: Receiver<String>,
}

impl Console {
    pub fn new(name: &'static str, pipe: PipeReader) -> Self {
        let (sender, lines) = mpsc::channel();
        std::thread::spawn(move || {
            let mut lines = BufReader::new(pipe).split(b'\n').map_while(Result::ok);
            lines.try_for_each(|line| sender.send(String::from_utf8_lossy(&line).trim_end().into()))
        });
        Self { name, lines }
    }

    /// Waits until the machine has run `job`, or has booted if there is none.
    pub fn wait_until_idle(&self, job: Option<&Job>, deadline: Duration) -> Result<()> {
        let (name, activity) = (self.name, if job.is_some() { "running a job" } else { "booting" });
        let (end, mut said) = (Instant::now() + deadline, Vec::new());
        let waiting = Waiting::begin(format!("{name} to finish {activity}"));
        let problem = loop {
            let line = self.lines.recv_timeout(end.saturating_duration_since(Instant::now()));
            check_interrupted()?;
            match line {
                Ok(line) if line.ends_with(IDLE) => return Ok(()),
                Ok(line) => match job.and_then(|job| job.waits_for(&line)) {
                    Some(what) => waiting.now_for(format!("{what}, on {name}")),
                    None => said.push(line),
                },
                Err(RecvTimeoutError::Timeout) => break "timed out",
                Err(RecvTimeoutError::Disconnected) => break "stopped",
            }
        };
        let said = abridged(&said.join("\n"));
        Err(Error::Other(format!("{name} {problem} while {activity}\n{said}")))
    }
}
