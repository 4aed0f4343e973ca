//! `usdt trace`
//!
//! The process that the user starts only waits. A [worker](front) does the tracing, so that it can
//! restore what it traces however the first one ends.

mod front;
mod json;
mod listener;
mod outlet;
mod outlets;
pub mod overhead;
mod signals;
mod summary;
mod timeline;

use std::ffi::OsString;
use std::os::unix::process::ExitStatusExt;
use std::path::PathBuf;
use std::process::{Command, ExitStatus};
use std::sync::Arc;

use anyhow::Result;
use usdt_trace::question::Question;
use usdt_trace::{Ending, Tracer};

use crate::output::{Status, refuse_to_replace};
use crate::question::QuestionOptions;
use front::Worker;
use listener::Listener;
use outlet::Destination;

#[derive(clap::Args)]
#[command(
    group = clap::ArgGroup::new("target").required(true),
    after_help = "With a command, the exit status is the command's. However this command ends, a \
        process that it has attached to runs on."
)]
pub struct Options {
    /// Where to write the events [default: standard output]
    #[arg(short, long, value_name = "FILE")]
    output: Option<PathBuf>,
    /// Print one JSON object for each event, count or histogram
    #[arg(long)]
    json: bool,
    /// Write the events for Perfetto, in Chrome's format, with the pairs of --latency as spans
    #[arg(long, value_name = "FILE")]
    timeline: Option<PathBuf>,
    /// Read at most this much of a string or slice
    #[arg(long, value_name = "BYTES", default_value_t = 4096, value_parser = clap::value_parser!(u32).range(1..=1 << 30))]
    limit: u32,
    /// Attach to this running process; may be repeated
    #[arg(short, long, group = "target", value_delimiter = ',', value_parser = clap::value_parser!(u32).range(1..1 << 31))]
    pid: Vec<u32>,
    /// With -p, also attach to the descendants that are already running
    #[arg(long, conflicts_with = "command")]
    children: bool,
    /// The command to start
    #[arg(group = "target", value_name = "CMD", trailing_var_arg = true)]
    command: Vec<OsString>,
    #[command(flatten)]
    question: QuestionOptions,
}

/// Returns the exit status.
pub fn run(options: &Options) -> Result<u8> {
    let question = Arc::new(options.question.question()?);
    let program = options.command.first().map(PathBuf::from);
    for input in program.iter().chain(&options.question.provider) {
        refuse_to_replace(input, options.output.as_deref())?;
        refuse_to_replace(input, options.timeline.as_deref())?;
    }
    // Opening a pipe waits for its reader, so this comes while signals still end us.
    let output = options.output.as_deref().map_or_else(Destination::stdout, Destination::open)?;
    let timeline = options.timeline.as_deref().map(Destination::open).transpose()?;
    if let Some(timeline) = &options.timeline {
        refuse_to_replace(timeline, options.output.as_deref())?;
    }
    front::run_in_worker(program.is_some(), |worker| {
        let mut listener = Listener::new(options, question.clone(), worker, output, timeline)?;
        let ending = trace(options, question, worker, &mut listener);
        Ok(match (listener.finish(ending), worker.stop_request().filter(|_| program.is_some())) {
            (Ok(Ending::Exited(status)), _) => code_of(status),
            // The terminal has told the command too, which is left to decide.
            (Ok(Ending::Detached(pid)), Some(request)) if request.is_from_terminal => {
                code_of(signals::wait_for(pid)?)
            }
            (Ok(Ending::Detached(_)), Some(request)) => 128 + request.signal as u8,
            (Ok(Ending::Detached(_)), None) => Status::Well as u8,
            (Err(status), _) => status as u8,
        })
    })
}

fn trace(
    options: &Options,
    question: Arc<Question>,
    worker: &Worker,
    listener: &mut Listener<'_>,
) -> Result<Ending> {
    let tracer = Tracer::new().ask(question).limit(options.limit as usize);
    let tracer = if options.children { tracer.with_children() } else { tracer };
    Ok(match options.command.split_first() {
        Some((program, arguments)) => {
            let mut command = Command::new(program);
            worker.prepare(command.args(arguments));
            tracer.spawn(command, |notice| listener.hear(notice))?
        }
        None => {
            tracer.attach_all(options.pid[0], &options.pid[1..], |notice| listener.hear(notice))?
        }
    })
}

/// The exit status as a shell reports it.
pub fn code_of(status: ExitStatus) -> u8 {
    status.code().or(status.signal().map(|signal| 128 + signal)).unwrap_or(0) as u8
}
