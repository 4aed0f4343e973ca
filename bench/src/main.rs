//! `scripts/bench [ROW...]`: each row beside its peer, in one run, as Markdown.

mod builds;
mod commands;
mod growth;
mod hits;
mod instructions;
mod layer;
mod matrix;
mod peers;
mod scratch;

use anyhow::{Result, bail};

use scratch::Scratch;

type Row = fn(&Scratch) -> Result<()>;

/// The matrix comes last, as the kernel goes on detaching its probes for a while.
const ROWS: [(&str, Row); 10] = [
    ("instructions", instructions::run),
    ("builds", builds::run),
    ("hits", hits::run),
    ("layer", layer::run),
    ("header", commands::header),
    ("list", commands::list),
    ("trace", commands::trace),
    ("growth", growth::run),
    ("matrix", matrix::speed),
    ("scale", matrix::scale),
];

fn main() -> Result<()> {
    let chosen: Vec<_> = std::env::args().skip(1).collect();
    let names = ROWS.map(|(name, _)| name);
    if let Some(unknown) = chosen.iter().find(|name| !names.contains(&name.as_str())) {
        bail!("there is no row `{unknown}`; there are: {}", names.join(", "));
    }
    let scratch = Scratch::new()?;
    for (name, row) in ROWS {
        if chosen.is_empty() || chosen.iter().any(|wanted| wanted == name) {
            println!("\n## {name}\n");
            row(&scratch)?;
        }
    }
    Ok(())
}
