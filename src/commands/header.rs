//! `usdt header`

use std::path::PathBuf;

use anyhow::Result;

use crate::Status;
use crate::output::{Stdout, write_file};

#[derive(clap::Args)]
pub struct Options {
    /// Where to write it [default: standard output]
    #[arg(short, long, value_name = "FILE")]
    output: Option<PathBuf>,
}

pub fn run(options: &Options) -> Result<Status> {
    let header = usdt_gen::header();
    if let Some(path) = &options.output {
        write_file(path, &header)?;
    } else {
        let mut stdout = Stdout::new();
        stdout.line(header.trim_end())?;
        stdout.flush()?;
    }
    Ok(Status::Well)
}
