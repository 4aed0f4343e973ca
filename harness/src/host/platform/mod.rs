//! What the harness needs to know of each architecture, one file each.

mod aarch64;
mod armv7;
mod i686;
mod ppc64le;
mod riscv64;
mod s390x;
mod x86_64;

use std::path::{Path, PathBuf};

use usdt_notes::Architecture;

use crate::model::Abi;

pub(crate) struct Platform {
    pub architecture: Architecture,
    /// Whether a matrix that names no architecture means this one.
    pub is_default: bool,
    /// The GNU triple, as in the names of cross compilers.
    pub triple: &'static str,
    pub rust_target: &'static str,
    pub conda: Option<&'static str>,
    /// Where programs look for the dynamic loader.
    pub loader: &'static str,
    /// The features of usdt-sys without which it has no probes here.
    pub usdt_sys_features: &'static [&'static str],
    /// The most that a C struct aligns an integer to.
    pub widest_alignment: usize,
    /// A regular expression for the instructions that return, as objdump prints them.
    pub returns: &'static str,
    /// The assembly for the nop of usdt-sys's feature `nop10`, where that has any effect.
    pub long_nop: Option<&'static str>,
    pub has_gold: bool,
    /// The version of lld to use, where Debian 12's default cannot link for it.
    pub lld: Option<&'static str>,
    /// Commands that gdb needs here alone, to run one program after another.
    pub gdb_settings: &'static [&'static str],
    pub github_runner: &'static str,
    pub debian: Debian,
    pub qemu: Emulator,
    pub kernel: KernelImage,
    pub bpf: Bpf,
}

/// What Debian has for an architecture.
pub(crate) struct Debian {
    pub name: &'static str,
    /// The name of its folders of libraries.
    pub multiarch: &'static str,
    /// The suite that the guest is made from.
    pub suite: &'static str,
    /// The suites that do not have the architecture.
    pub absent_suites: &'static [&'static str],
    /// Each suite and package that is absent though the architecture is not.
    pub absent_packages: &'static [(&'static str, &'static str)],
    pub kernel: &'static str,
    /// The package of a kernel with 16 KiB pages, if there is one.
    pub kernel_16k: Option<&'static str>,
    /// Whether the guest's own kernel needs modules for its disks.
    pub has_modular_disks: bool,
    /// A suite that has the standard library for its recent rustc.
    pub rust_suite: &'static str,
}

/// How QEMU runs an architecture.
pub(crate) struct Emulator {
    /// What follows `qemu-` in the program that runs a single process.
    pub user: &'static str,
    /// What follows `qemu-system-` in the program that runs a guest.
    pub system: &'static str,
    pub package: &'static str,
    pub machine: &'static str,
    /// The processor for the kernel whose image starts with these bytes.
    pub cpu: fn(&[u8]) -> &'static str,
    /// The device of each disk. `init.sh` finds NVMe and virtio disks.
    pub disk: &'static str,
    /// The kernel's modules that drive it.
    pub disk_drivers: &'static [&'static str],
}

pub(crate) struct KernelImage {
    /// Where an image has its magic number, and that number.
    pub magic: (usize, &'static [u8]),
    /// What to call an image in a message.
    pub description: &'static str,
    pub console: &'static str,
}

/// How BPF programs are built, and which tracers' can read arguments.
pub(crate) struct Bpf {
    /// What has clang compile BPF for this byte order, and against these registers.
    pub flags: &'static [&'static str],
    /// The fields of the kernel's `struct pt_regs`, under the names that bcc has for them.
    pub registers: &'static str,
    /// How many registers hold a function's arguments. bpftrace before 0.24 reads no more of a probe's.
    pub argument_registers: u32,
    /// Whether bcc compiles regular expressions for each operand that it parses.
    pub is_slow_to_parse: bool,
    /// A family of tracers that reads no argument here, and the one that serves in its place.
    pub stand_in: Option<(&'static str, &'static str)>,
}

pub(crate) const PLATFORMS: &[&Platform] = &[
    &x86_64::PLATFORM,
    &aarch64::PLATFORM,
    &riscv64::PLATFORM,
    &s390x::PLATFORM,
    &ppc64le::PLATFORM,
    &armv7::PLATFORM,
    &i686::PLATFORM,
];

/// The architectures that a matrix means if it names none.
pub(crate) fn default_architectures() -> Vec<Architecture> {
    let defaults = PLATFORMS.iter().filter(|platform| platform.is_default);
    defaults.map(|platform| platform.architecture).collect()
}

pub(crate) fn platform(arch: Architecture) -> &'static Platform {
    let found = PLATFORMS.iter().find(|platform| platform.architecture == arch);
    found.expect("every architecture has a platform, as a test shows")
}

pub(crate) fn is_native(arch: Architecture) -> bool {
    Architecture::host() == Some(arch)
}

impl Platform {
    /// Where Debian's cross compilers have their headers and libraries.
    pub fn sysroot(&self) -> PathBuf {
        Path::new("/usr").join(self.triple)
    }

    pub fn loader_name(&self) -> &'static str {
        self.loader.rsplit('/').next().unwrap_or_default()
    }

    pub fn abi(&self) -> Abi {
        Abi { architecture: self.architecture, widest_alignment: self.widest_alignment }
    }
}

impl Debian {
    /// Whether the package is there, as far as is known. Backports go by the suite that they add to.
    pub fn has(&self, suite: &str, package: &str) -> bool {
        let base = suite.trim_end_matches("-backports");
        !self.absent_suites.contains(&base) && !self.absent_packages.contains(&(base, package))
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn every_architecture_has_a_platform_whose_guest_debian_can_supply() {
        for &arch in Architecture::ALL {
            let Platform { debian, returns, .. } = platform(arch);
            assert!(debian.has(debian.suite, debian.kernel), "{arch}");
            assert!(regex::Regex::new(returns).is_ok(), "{arch}");
        }
    }

    #[test]
    fn a_matrix_that_names_no_architecture_means_the_first_two() {
        assert_eq!(default_architectures(), [Architecture::X86_64, Architecture::Aarch64]);
    }
}
