//! The `usdt` command.

mod commands;
mod output;
mod planning;

use std::io::Write;
use std::process::ExitCode;

use clap::{Parser, Subcommand};
use usdt_harness::text::printable;

/// Write USDT probes that every tracer reads correctly, and prove it.
#[derive(Parser)]
#[command(
    name = "usdt",
    version,
    long_version = concat!(env!("CARGO_PKG_VERSION"), " (", env!("USDT_TARGET"), ")"),
    after_help = "Exit status: 0 all well, 1 the thing checked is faulty, 2 could not run."
)]
struct Cli {
    #[command(subcommand)]
    command: Command,
}

#[derive(Subcommand)]
enum Command {
    /// List the probes in ELF files, one row a site
    List(commands::list::Options),
    /// Write usdt.h, the probe macros for C and C++
    Header(commands::header::Options),
    /// Write typed probes for C or Rust from a provider file
    Gen(commands::generate::Options),
    /// Stand in for SystemTap's dtrace; also when called through a link of that name
    #[command(override_help = usdt_gen::dtrace::USAGE)]
    Dtrace,
    /// Build cases across compilers and architectures, and judge what bpftrace reads from them
    Test(commands::test::Options),
    /// Fetch the guests, tracers and compilers that a profile needs, without root
    Setup(planning::Options),
    /// Say what a profile needs, what is missing, and how to get it
    Doctor(commands::doctor::Options),
}

/// How a command ended, as its exit status.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum Status {
    Well = 0,
    Faulty = 1,
    CouldNotRun = 2,
}

/// What a shell reports for a command ended by Ctrl-C.
const INTERRUPTED: u8 = 130;

fn main() -> ExitCode {
    let dtrace_arguments = commands::dtrace::arguments();
    let command = if dtrace_arguments.is_some() { Command::Dtrace } else { Cli::parse().command };
    let result = match command {
        Command::Dtrace => commands::dtrace::run(dtrace_arguments.unwrap_or_default()),
        Command::Gen(options) => commands::generate::run(&options),
        Command::List(options) => commands::list::run(&options),
        Command::Header(options) => commands::header::run(&options),
        Command::Test(options) => commands::test::run(&options),
        Command::Setup(options) => commands::setup::run(&options),
        Command::Doctor(options) => commands::doctor::run(&options),
    };
    let status = result.unwrap_or_else(|error| {
        complain(format_args!("{error:#}"));
        Status::CouldNotRun
    });
    ExitCode::from(if usdt_harness::is_interrupted() { INTERRUPTED } else { status as u8 })
}

fn complain(message: impl std::fmt::Display) {
    let _ = writeln!(std::io::stderr(), "error: {}", printable(&message.to_string()));
}
