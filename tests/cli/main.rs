//! The `usdt` command, as a user runs it, with real compilers and real bpftrace.

mod children;
mod dtrace;
mod generate;
mod header;
mod list;
mod malformed;
mod sandbox;
mod selection;
mod verdicts;
