use usdt_notes::Architecture;

use super::{Bpf, Debian, Emulator, KernelImage, Platform};

pub(super) const PLATFORM: Platform = Platform {
    architecture: Architecture::Aarch64,
    is_default: true,
    triple: "aarch64-linux-gnu",
    rust_target: "aarch64-unknown-linux-gnu",
    conda: Some("linux-aarch64"),
    loader: "lib/ld-linux-aarch64.so.1",
    usdt_sys_features: &[],
    widest_alignment: 8,
    returns: r"^ret$",
    long_nop: None,
    has_gold: true,
    lld: None,
    gdb_settings: &[],
    github_runner: "ubuntu-24.04-arm",
    debian: Debian {
        name: "arm64",
        multiarch: "aarch64-linux-gnu",
        suite: "trixie",
        absent_suites: &[],
        absent_packages: &[],
        kernel: "linux-image-cloud-arm64",
        kernel_16k: Some("linux-image-arm64-16k"),
        has_modular_disks: false,
        rust_suite: "bookworm",
    },
    qemu: Emulator {
        user: "aarch64",
        system: "aarch64",
        package: "qemu-system-arm",
        machine: "virt",
        cpu: emulated_cpu,
        disk: "nvme",
        disk_drivers: &["nvme"],
    },
    kernel: KernelImage {
        magic: (0x38, b"ARM\x64"),
        description: "an Image that is not compressed, such as arch/arm64/boot/Image",
        console: "ttyAMA0",
    },
    bpf: Bpf {
        flags: &["--target=bpfel", "-D__TARGET_ARCH_arm64", "-D__aarch64__"],
        registers: "unsigned long regs[31], sp, pc, pstate;",
        argument_registers: 8,
        is_slow_to_parse: false,
        stand_in: None,
    },
};

/// `max` has pointer authentication, which is slow to emulate. The Cortex-A72 lacks 16 KiB pages,
/// and a kernel that needs them would stop without a word.
fn emulated_cpu(header: &[u8]) -> &'static str {
    const FLAGS: usize = 0x18;
    const PAGE_SIZE: u8 = 0b110;
    const OF_16_KIB: u8 = 0b100;
    let has_16k_pages = header.get(FLAGS).is_some_and(|flags| flags & PAGE_SIZE == OF_16_KIB);
    if has_16k_pages { "cortex-a76" } else { "cortex-a72" }
}
