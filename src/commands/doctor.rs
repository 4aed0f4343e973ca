//! `usdt doctor`

use std::collections::BTreeSet;

use anyhow::Result;
use usdt_harness::text::printable_line;
use usdt_harness::{Plan, Requirement, Tools};

use crate::output::{Status, Stdout};
use crate::planning;

#[derive(clap::Args)]
pub struct Options {
    #[command(flatten)]
    planning: planning::Options,
    /// Print one JSON object for each tool and architecture
    #[arg(long)]
    json: bool,
    /// Print only the Debian packages to install, one a line, and exit 0
    #[arg(long, conflicts_with = "json")]
    packages: bool,
}

pub fn run(options: &Options) -> Result<Status> {
    let (plan, cache) = options.planning.plan_for_this_machine()?;
    let needs = Tools::new(&plan, &cache).requirements();
    let missing = || needs.iter().filter_map(|need| need.state.as_ref().err());
    let mut stdout = Stdout::new();
    if options.packages {
        let packages: BTreeSet<_> = missing().flat_map(|missing| &missing.packages).collect();
        packages.into_iter().try_for_each(|package| stdout.line(package))?;
    } else if options.json {
        needs.iter().try_for_each(|need| stdout.json(&as_json(need, &plan)))?;
    } else {
        needs.iter().try_for_each(|need| stdout.line(as_line(need, &plan)))?;
    }
    stdout.flush()?;
    Ok(if options.packages || missing().next().is_none() { Status::Well } else { Status::Faulty })
}

fn as_json(need: &Requirement, plan: &Plan) -> serde_json::Value {
    let missing = need.state.as_ref().err();
    serde_json::json!({
        "name": need.name,
        "arch": need.architecture.name(),
        "found": need.state.as_ref().ok(),
        "problem": missing.map(|missing| &missing.problem),
        "remedy": missing.map(|missing| missing.remedy(&plan.setup_command())),
    })
}

pub fn as_line(need: &Requirement, plan: &Plan) -> String {
    let (word, detail) = match &need.state {
        Ok(found) => ("ok", found.clone()),
        Err(missing) => ("MISSING", missing.explanation(&plan.setup_command())),
    };
    printable_line(&format!("{word:7} {:7} {:13} {detail}", need.architecture, need.name))
        .into_owned()
}
