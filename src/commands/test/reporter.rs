//! Prints outcomes as they come, and writes the reports at the end.

use std::collections::BTreeMap;
use std::io::Write;
use std::path::PathBuf;

use anyhow::{Context, Result, ensure};
use usdt_harness::Outcome;
use usdt_harness::report::{Summary, details, for_report, github, html, junit};
use usdt_harness::text::printable_line;

use crate::output::{Stdout, emit, remark};

#[derive(clap::Args)]
#[group(skip)]
pub struct Options {
    /// Print one JSON object for each cell; all else goes to standard error
    #[arg(long)]
    json: bool,
    /// Also write a JUnit report
    #[arg(long, value_name = "FILE")]
    junit: Option<PathBuf>,
    /// Also write a page with the grid of all cells
    #[arg(long, value_name = "FILE")]
    html: Option<PathBuf>,
    /// Name every cell, and explain expected failures too
    #[arg(short, long)]
    verbose: bool,
}

pub struct Reporter<'a> {
    options: &'a Options,
    stdout: Stdout,
    is_on_github: bool,
}

impl<'a> Reporter<'a> {
    /// A mistyped folder should show before the run, and not after it.
    pub fn new(options: &'a Options) -> Result<Self> {
        for path in options.junit.iter().chain(&options.html) {
            let has_folder =
                std::path::absolute(path)?.parent().is_some_and(|folder| folder.is_dir());
            ensure!(
                has_folder && !path.is_dir(),
                "cannot write {}: it is no file in a folder that exists",
                path.display()
            );
        }
        let is_on_github = std::env::var_os("GITHUB_ACTIONS").is_some_and(|value| value == "true");
        Ok(Self { options, stdout: Stdout::new(), is_on_github })
    }

    pub fn print(&mut self, outcome: &Outcome) -> Result<()> {
        if self.options.json {
            self.stdout.json(&for_report(outcome))?;
            self.stdout.flush()?;
        }
        let is_failure = outcome.verdict.is_failure();
        if !self.options.verbose && !is_failure {
            return Ok(());
        }
        let name = outcome.verdict.name();
        let verdict = if is_failure { name.to_uppercase() } else { name.to_owned() };
        let cached = if outcome.cached == Some(true) { " (cached)" } else { "" };
        let heading = format!("{verdict:5} {}{cached}", printable_line(&outcome.title()));
        match outcome.failure {
            Some(_) => self.say(&format!("{heading}\n{}\n", details(outcome)))?,
            None => self.say(&heading)?,
        }
        if is_failure && self.is_on_github {
            self.write(&github::annotation(outcome))
        } else {
            Ok(())
        }
    }

    /// Prints text for people, which must stay out of the JSON.
    pub fn say(&mut self, text: &str) -> Result<()> {
        if self.is_on_github { self.write(&github::defused(text)) } else { self.write(text) }
    }

    fn write(&mut self, text: &str) -> Result<()> {
        if self.options.json {
            let _ = writeln!(std::io::stderr(), "{text}");
            return Ok(());
        }
        self.stdout.line(text)?;
        self.stdout.flush()
    }

    pub fn finish(mut self, outcomes: &[Outcome]) -> Result<()> {
        warn(outcomes);
        self.say(&Summary::of(outcomes).to_string())?;
        let reported = || outcomes.iter().map(for_report).collect::<Vec<_>>();
        if let Some(path) = &self.options.junit {
            emit(Some(path), &junit(&reported())?)?;
        }
        if let Some(path) = &self.options.html {
            emit(Some(path), &html(&reported()))?;
        }
        if let Some(path) = std::env::var_os("GITHUB_STEP_SUMMARY").filter(|path| !path.is_empty())
        {
            let file = std::fs::File::options().create(true).append(true).open(&path);
            file.and_then(|mut file| file.write_all(github::step_summary(outcomes).as_bytes()))
                .with_context(|| format!("cannot write {}", path.display()))?;
        }
        Ok(())
    }
}

/// Prints each distinct warning of each tracer once.
fn warn(outcomes: &[Outcome]) {
    let mut counts = BTreeMap::<_, usize>::new();
    for outcome in outcomes {
        for warning in &outcome.warnings {
            *counts.entry((&outcome.tracer, warning)).or_default() += 1;
        }
    }
    for ((tracer, warning), count) in counts {
        let cells = if count == 1 { "cell" } else { "cells" };
        remark(github::defused(&format!("warning: {tracer}, in {count} {cells}: {warning}")));
    }
}
