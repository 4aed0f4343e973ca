//! The layer under a tracer.

#![cfg(all(target_os = "linux", any(target_arch = "x86_64", target_arch = "aarch64")))]

mod probes;
mod same_log;
mod support;
