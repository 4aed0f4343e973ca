//! `usdt matrix`

use std::num::NonZero;

use anyhow::Result;
use usdt_harness::report::github;
use usdt_harness::text::printable_line;

use crate::output::{Status, Stdout};
use crate::planning;

#[derive(clap::Args)]
pub struct Options {
    #[command(flatten)]
    planning: planning::Options,
    /// Print a `strategy.matrix` for GitHub Actions, with a job for each architecture and compiler
    #[arg(long)]
    github: bool,
    /// Split each of those jobs into this many
    #[arg(long, value_name = "N", default_value = "1", requires = "github")]
    shards: NonZero<u8>,
}

pub fn run(options: &Options) -> Result<Status> {
    let ((plan, _), mut stdout) = (options.planning.plan()?, Stdout::new());
    if options.github {
        stdout.json(&github::matrix(&plan, options.shards.get().into()))?;
    } else {
        plan.cells.iter().try_for_each(|cell| stdout.line(printable_line(&cell.name())))?;
    }
    stdout.flush().map(|()| Status::Well)
}
