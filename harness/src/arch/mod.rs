//! What the harness needs to know of each architecture, one file each.

mod aarch64;
mod x86_64;

use std::path::{Path, PathBuf};

use usdt_notes::Arch;

use crate::Missing;

pub(crate) struct Platform {
    /// The GNU triple, as in Debian's library folders and cross compilers.
    pub triple: &'static str,
    pub rust_target: &'static str,
    pub debian: &'static str,
    pub conda: &'static str,
    /// Where programs look for the dynamic loader.
    pub loader: &'static str,
    pub qemu_package: &'static str,
    pub qemu_machine: &'static str,
    pub emulated_cpu: &'static str,
    pub console: &'static str,
    pub github_runner: &'static str,
    /// What has clang compile BPF against this architecture's registers.
    pub bpf_flags: &'static [&'static str],
}

pub(crate) fn platform(arch: Arch) -> &'static Platform {
    match arch {
        Arch::X86_64 => &x86_64::PLATFORM,
        Arch::Aarch64 => &aarch64::PLATFORM,
    }
}

pub(crate) fn is_native(arch: Arch) -> bool {
    Arch::host() == Some(arch)
}

/// The architecture for which to fetch `tool`.
pub(crate) fn host_arch(tool: &str) -> Result<Arch, Missing> {
    Arch::host().ok_or_else(|| {
        Missing::advice(
            format!("there is no {tool} to fetch for this host"),
            "use an x86_64 or arm64 one",
        )
    })
}

impl Platform {
    /// Where Debian's cross compilers have their headers and libraries.
    pub fn sysroot(&self) -> PathBuf {
        Path::new("/usr").join(self.triple)
    }

    pub fn loader_name(&self) -> &'static str {
        self.loader.rsplit('/').next().unwrap_or_default()
    }
}
