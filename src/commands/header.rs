//! `usdt header`

use std::path::PathBuf;

use anyhow::Result;

use crate::output::{Status, emit};

#[derive(clap::Args)]
pub struct Options {
    /// Where to write it [default: standard output]
    #[arg(short, long, value_name = "FILE")]
    output: Option<PathBuf>,
}

pub fn run(options: &Options) -> Result<Status> {
    emit(options.output.as_deref(), &usdt_gen::header()).map(|()| Status::Well)
}
