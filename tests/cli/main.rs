//! The `usdt` command, as a user runs it, with real compilers and real tracers.

mod axes;
mod blame;
mod cache;
mod check;
mod children;
mod conform;
mod dtrace;
mod generate;
mod header;
mod input;
mod list;
mod malformed;
mod manual;
mod own_tracer;
mod random;
mod reports;
mod sandbox;
mod script;
mod selection;
mod trace;
mod verdicts;
