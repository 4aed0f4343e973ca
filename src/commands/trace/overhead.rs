//! Measures how much of a latency is the tracer's own, on probes with nothing between them.

use std::process::{Command, Stdio};

use anyhow::{Context, Result};
use usdt_trace::{Notice, Pattern, Tracer};

use super::summary::duration;
use crate::commands::fire;

pub fn sentence() -> String {
    match median_gap() {
        Ok(gap) => format!(
            "each latency includes the tracer's own {} or more, and as much again for each traced hit within it",
            duration(gap.into())
        ),
        Err(error) => {
            format!("warning: cannot measure the tracer's own part of a latency: {error:#}")
        }
    }
}

fn median_gap() -> Result<u64> {
    let (mut command, mut times) = (Command::new(std::env::current_exe()?), Vec::new());
    command.arg(fire::COMMAND).stdin(Stdio::null()).stdout(Stdio::null());
    Tracer::new().only(Pattern::new("usdt:calibrate")).spawn(command, |notice| {
        if let Notice::Hit(hit) = notice {
            times.push(hit.time);
        }
        true
    })?;
    let mut gaps = Vec::from_iter(times.windows(2).map(|pair| pair[1] - pair[0]));
    gaps.sort_unstable();
    gaps.get(gaps.len() / 2).copied().context("this build has no probe of its own")
}
