use usdt_notes::Architecture;

use super::{Bpf, Debian, Emulator, KernelImage, Platform};

pub(super) const PLATFORM: Platform = Platform {
    architecture: Architecture::X86_64,
    is_default: true,
    triple: "x86_64-linux-gnu",
    rust_target: "x86_64-unknown-linux-gnu",
    conda: Some("linux-64"),
    loader: "lib64/ld-linux-x86-64.so.2",
    usdt_sys_features: &[],
    widest_alignment: 8,
    returns: r"^ret$",
    long_nop: Some(".byte 0x66, 0x2e, 0x0f, 0x1f, 0x84, 0, 0, 0, 0, 0"),
    has_gold: true,
    lld: None,
    gdb_settings: &[],
    github_runner: "ubuntu-24.04",
    debian: Debian {
        name: "amd64",
        multiarch: "x86_64-linux-gnu",
        suite: "trixie",
        absent_suites: &[],
        absent_packages: &[],
        kernel: "linux-image-cloud-amd64",
        kernel_16k: None,
        has_modular_disks: false,
        rust_suite: "bookworm",
    },
    qemu: Emulator {
        user: "x86_64",
        system: "x86_64",
        package: "qemu-system-x86",
        machine: "q35",
        cpu: |_| "Nehalem",
        disk: "nvme",
        disk_drivers: &["nvme"],
    },
    kernel: KernelImage {
        magic: (0x202, b"HdrS"),
        description: "a bzImage, such as arch/x86/boot/bzImage",
        console: "ttyS0",
    },
    bpf: Bpf {
        flags: &["--target=bpfel", "-D__TARGET_ARCH_x86", "-D__x86_64__"],
        registers: "unsigned long r15, r14, r13, r12, bp, bx, r11, r10, r9, r8, ax, cx, dx, si, di, \
            orig_ax, ip, cs, flags, sp, ss;",
        argument_registers: 6,
        is_slow_to_parse: false,
        stand_in: None,
    },
};
