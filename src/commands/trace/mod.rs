//! `usdt trace`

mod printer;
mod signals;

use std::ffi::OsString;
use std::os::unix::process::ExitStatusExt;
use std::path::PathBuf;
use std::process::{Command, ExitStatus};

use anyhow::Result;
use usdt_trace::{Ending, Notice, Pattern, Tracer};

use crate::output::remark;
use printer::Printer;
use signals::Signals;

#[derive(clap::Args)]
#[command(
    group = clap::ArgGroup::new("target").required(true),
    after_help = "With a command, the exit status is the command's. Ctrl-C or SIGTERM detaches, and the \
        process runs on; SIGKILL cannot, and an attached process then dies at its next probe."
)]
pub struct Options {
    /// Trace only the probes that match, such as 'http:*'; may be repeated [default: all]
    #[arg(short = 'e', long = "event", value_name = "PATTERN")]
    patterns: Vec<Pattern>,
    /// Where to write the events [default: standard output]
    #[arg(short, long, value_name = "FILE")]
    output: Option<PathBuf>,
    /// Print one JSON object for each event
    #[arg(long)]
    json: bool,
    /// Print argN as a C string, for files without types; may be repeated
    #[arg(short, long, value_name = "N")]
    string: Vec<usize>,
    /// Read at most this much of a string or slice
    #[arg(long, value_name = "BYTES", default_value_t = 4096, value_parser = clap::value_parser!(u32).range(1..=1 << 30))]
    limit: u32,
    /// Attach to this running process
    #[arg(short, long, group = "target", value_parser = clap::value_parser!(u32).range(1..1 << 31))]
    pid: Option<u32>,
    /// The command to start
    #[arg(group = "target", value_name = "CMD", trailing_var_arg = true)]
    command: Vec<OsString>,
}

/// Returns the exit status.
pub fn run(options: &Options) -> Result<u8> {
    let tracer = options.patterns.iter().cloned().fold(Tracer::new(), Tracer::only);
    let tracer = options.string.iter().copied().fold(tracer, Tracer::string);
    let tracer = tracer.limit(options.limit as usize);
    if let Some(program) = options.command.first() {
        crate::output::refuse_to_replace(program.as_ref(), options.output.as_deref())?;
    }
    let (signals, mut sites) = (Signals::catch()?, 0);
    let mut printer = Printer::new(options.output.as_deref(), options.json, &signals)?;
    let listen = |notice: Notice<'_>| {
        match notice {
            Notice::Hit(mut hit) => printer.print(&hit.event()),
            Notice::Armed { sites: more, .. } => sites += more,
            Notice::Ready { pid } => {
                printer.begin();
                if options.pid.is_some() {
                    remark(format_args!("attached to process {pid}; sites traced: {sites}"));
                }
            }
            Notice::Warning(text) => remark(format_args!("warning: {text}")),
            _ => printer.flush(),
        }
        printer.is_open() && signals.caught().is_none()
    };
    let ending = match (options.pid, options.command.split_first()) {
        (None, Some((program, arguments))) => {
            let mut command = Command::new(program);
            signals.pass_on_ignored(command.args(arguments));
            tracer.spawn(command, listen)?
        }
        (pid, _) => tracer.attach(pid.unwrap_or_default(), listen)?,
    };
    printer.finish()?;
    if sites == 0 {
        remark("warning: no probe was traced; `usdt list` shows those that there are");
    }
    Ok(match (ending, signals.caught()) {
        (Ending::Exited(status), _) => code_of(status),
        // The terminal has told the command too, which is left to decide.
        (Ending::Detached(pid), Some(caught)) if options.pid.is_none() => {
            match caught.is_from_terminal {
                true => code_of(signals::wait_for(pid)?),
                false => 128 + caught.number as u8,
            }
        }
        (Ending::Detached(_), _) => 0,
    })
}

/// The exit status as a shell reports it.
pub fn code_of(status: ExitStatus) -> u8 {
    status.code().or(status.signal().map(|signal| 128 + signal)).unwrap_or(0) as u8
}
