//! Targets with probes.

#[cfg(target_arch = "aarch64")]
mod aarch64;
mod assembly;
mod fire;
#[cfg(target_arch = "x86_64")]
mod x86_64;
