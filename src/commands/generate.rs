//! `usdt gen`

use std::path::PathBuf;

use anyhow::Result;
use usdt_gen::ProviderFile;

use crate::output::{Status, emit, refuse_to_replace, remark};

#[derive(clap::Args)]
pub struct Options {
    /// A .d or .toml file
    provider: PathBuf,
    /// What to write
    #[arg(long)]
    lang: Language,
    /// Where to write it [default: standard output]
    #[arg(short, long, value_name = "FILE")]
    output: Option<PathBuf>,
    /// Define a macro for the provider's #if lines; may be repeated
    #[arg(short = 'D', value_name = "NAME[=VALUE]")]
    define: Vec<String>,
}

#[derive(Clone, Copy, clap::ValueEnum)]
enum Language {
    /// A header for C and C++
    C,
    /// A module that uses the crate usdt-sys
    Rust,
}

pub fn run(options: &Options) -> Result<Status> {
    let file = ProviderFile::read(&options.provider, &options.define)?;
    refuse_to_replace(&options.provider, options.output.as_deref())?;
    let text = match options.lang {
        Language::C => file.c()?,
        Language::Rust => file.rust()?,
    };
    file.warnings().iter().for_each(|warning| remark(format_args!("warning: {warning}")));
    emit(options.output.as_deref(), &text).map(|()| Status::Well)
}
