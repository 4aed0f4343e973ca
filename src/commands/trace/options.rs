//! The flags of `usdt trace`, which its help shows on every system.

use std::ffi::OsString;
use std::path::PathBuf;

use crate::question::QuestionOptions;

#[derive(clap::Args)]
#[command(
    group = clap::ArgGroup::new("target").required(true),
    after_help = "With a command, the exit status is the command's. However this command ends, a \
        process that it has attached to runs on."
)]
pub struct Options {
    /// Where to write the events [default: standard output]
    #[arg(short, long, value_name = "FILE")]
    pub output: Option<PathBuf>,
    /// Print one JSON object for each event, count or histogram
    #[arg(long)]
    pub json: bool,
    /// Write the events for Perfetto, in Chrome's format, with the pairs of --latency as spans
    #[arg(long, value_name = "FILE")]
    pub timeline: Option<PathBuf>,
    /// Read at most this much of a string or slice
    #[arg(long, value_name = "BYTES", default_value_t = 4096, value_parser = clap::value_parser!(u32).range(1..=1 << 30))]
    pub limit: u32,
    /// Attach to this running process; may be repeated
    #[arg(short, long, group = "target", value_delimiter = ',', value_parser = clap::value_parser!(u32).range(1..1 << 31))]
    pub pid: Vec<u32>,
    /// With -p, also attach to the descendants that are already running
    #[arg(long, conflicts_with = "command")]
    pub children: bool,
    /// The command to start
    #[arg(group = "target", value_name = "CMD", trailing_var_arg = true)]
    pub command: Vec<OsString>,
    #[command(flatten)]
    pub question: QuestionOptions,
}
