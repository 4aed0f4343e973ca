use usdt_notes::Architecture;

use super::{Bpf, Debian, Emulator, KernelImage, Platform};

pub(super) const PLATFORM: Platform = Platform {
    architecture: Architecture::Riscv64,
    is_default: false,
    triple: "riscv64-linux-gnu",
    rust_target: "riscv64gc-unknown-linux-gnu",
    conda: None,
    loader: "lib/ld-linux-riscv64-lp64d.so.1",
    usdt_sys_features: &[],
    widest_alignment: 8,
    returns: r"^ret$",
    long_nop: None,
    has_gold: false,
    lld: Some("19"),
    gdb_settings: &[],
    github_runner: "ubuntu-24.04",
    debian: Debian {
        name: "riscv64",
        multiarch: "riscv64-linux-gnu",
        suite: "trixie",
        absent_suites: &["bookworm"],
        absent_packages: &[],
        kernel: "linux-image-riscv64",
        kernel_16k: None,
        has_modular_disks: true,
        rust_suite: "trixie",
    },
    qemu: Emulator {
        user: "riscv64",
        system: "riscv64",
        package: "qemu-system-riscv",
        machine: "virt",
        cpu: |_| "rv64",
        disk: "nvme",
        disk_drivers: &["nvme"],
    },
    kernel: KernelImage {
        magic: (0x38, b"RSC\x05"),
        description: "an Image that is not compressed, such as arch/riscv/boot/Image",
        console: "ttyS0",
    },
    bpf: Bpf {
        flags: &["--target=bpfel", "-D__TARGET_ARCH_riscv", "-D__riscv", "-D__riscv_xlen=64"],
        registers: "unsigned long epc, ra, sp, gp, tp, t0, t1, t2, s0, s1, a0, a1, a2, a3, a4, a5, \
            a6, a7, s2, s3, s4, s5, s6, s7, s8, s9, s10, s11, t3, t4, t5, t6;",
        argument_registers: 8,
        is_slow_to_parse: true,
        stand_in: None,
    },
};
