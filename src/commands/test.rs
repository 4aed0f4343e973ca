//! `usdt test`

use std::num::NonZero;
use std::path::PathBuf;

use anyhow::{Result, bail};
use usdt_harness::report::{Meter, Summary, details, junit};
use usdt_harness::text::printable_line;
use usdt_harness::{Outcome, Plan, Progress, Runner, Verdict};

use crate::output::{Stdout, emit};
use crate::{Status, planning};

#[derive(clap::Args)]
pub struct Options {
    #[command(flatten)]
    planning: planning::Options,
    /// How many compilers and guests work at once [default: one for each core]
    #[arg(short, long, value_name = "N")]
    jobs: Option<NonZero<usize>>,
    /// Print one JSON object for each cell; all else goes to standard error
    #[arg(long)]
    json: bool,
    /// Also write a JUnit report
    #[arg(long, value_name = "FILE")]
    junit: Option<PathBuf>,
    /// Name every cell, and explain expected failures too
    #[arg(short, long)]
    verbose: bool,
    /// Print the names of the cases and run nothing
    #[arg(long, conflicts_with_all = ["json", "junit"])]
    list: bool,
    /// Reuse no build or verdict from an earlier run, as is always so in this release
    #[arg(long)]
    no_cache: bool,
}

pub fn run(options: &Options) -> Result<Status> {
    let (plan, cache) = options.planning.plan()?;
    let mut stdout = Stdout::new();
    if options.list {
        return list(&plan, &mut stdout);
    }
    let jobs = options.jobs.map_or_else(std::thread::available_parallelism, Ok)?;
    let (mut summary, mut outcomes, mut printed) = (Summary::default(), Vec::new(), Ok(()));
    let mut meter = Meter::start(plan.cells.len());
    Runner { plan: &plan, cache: &cache, jobs }.run(0..plan.cells.len(), |progress| {
        meter.advance(&progress);
        if let Progress::Outcome(_, outcome) = progress {
            if printed.is_ok() {
                printed = meter.suspend(|| options.print(&outcome, &mut stdout));
            }
            summary.add(&outcome);
            outcomes.push(*outcome);
        }
    })?;
    drop(meter);
    printed?;
    if options.planning.names_cases() && !plan.left_out.is_empty() {
        let names = printable_line(&plan.left_out.join(", "));
        options
            .say(&format!("not run, as no chosen cell applies to them: {names}"), &mut stdout)?;
    }
    options.say(&summary.to_string(), &mut stdout)?;
    if let Some(path) = &options.junit {
        emit(Some(path), &junit(&outcomes)?)?;
    }
    if summary.ran_nothing() {
        bail!("nothing ran: every cell was skipped");
    }
    Ok(if summary.has_failure() { Status::Faulty } else { Status::Well })
}

fn list(plan: &Plan, stdout: &mut Stdout) -> Result<Status> {
    let mut names: Vec<_> = plan.cells.iter().map(|cell| cell.case_name()).collect();
    names.dedup();
    names.into_iter().try_for_each(|name| stdout.line(printable_line(name)))?;
    stdout.flush().map(|()| Status::Well)
}

impl Options {
    fn print(&self, outcome: &Outcome, stdout: &mut Stdout) -> Result<()> {
        if self.json {
            stdout.json(outcome)?;
            stdout.flush()?;
        }
        if !self.verbose && !outcome.verdict.is_failure() {
            return Ok(());
        }
        let verdict = match outcome.verdict {
            Verdict::Pass => "pass",
            Verdict::Fail => "FAIL",
            Verdict::Xfail => "xfail",
            Verdict::Xpass => "XPASS",
            Verdict::Skip => "skip",
        };
        let heading = format!("{verdict:5} {}", printable_line(&outcome.title()));
        match outcome.failure {
            Some(_) => self.say(&format!("{heading}\n{}\n", details(outcome)), stdout),
            None => self.say(&heading, stdout),
        }
    }

    /// Prints text for people, which must stay out of the JSON.
    fn say(&self, text: &str, stdout: &mut Stdout) -> Result<()> {
        if self.json {
            eprintln!("{text}");
            return Ok(());
        }
        stdout.line(text)?;
        stdout.flush()
    }
}
