//! The `usdt` command, as a user runs it, with real compilers and real tracers.

mod axes;
mod blame;
mod cache;
mod check;
mod children;
mod conform;
mod dtrace;
mod families;
mod generate;
mod harmless;
mod header;
mod hosts;
mod input;
mod list;
mod malformed;
mod manual;
mod processes;
mod questions;
mod random;
mod reports;
mod sandbox;
mod script;
mod selection;
mod stress;
mod trace;
mod verdicts;
