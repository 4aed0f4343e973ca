use usdt_notes::Architecture;

use super::{Bpf, Debian, Emulator, KernelImage, Platform};

pub(super) const PLATFORM: Platform = Platform {
    architecture: Architecture::Ppc64le,
    is_default: false,
    triple: "powerpc64le-linux-gnu",
    rust_target: "powerpc64le-unknown-linux-gnu",
    conda: None,
    loader: "lib64/ld64.so.2",
    usdt_sys_features: &["ppc64le"],
    widest_alignment: 8,
    returns: r"^blr$",
    long_nop: None,
    has_gold: true,
    lld: None,
    // It would step in the place where the first program had its entry, and so damage the next.
    gdb_settings: &["set displaced-stepping off"],
    github_runner: "ubuntu-24.04",
    debian: Debian {
        name: "ppc64el",
        multiarch: "powerpc64le-linux-gnu",
        suite: "bookworm",
        absent_suites: &[],
        absent_packages: &[("trixie", "bpftrace"), ("trixie", "libbpfcc-dev")],
        kernel: "linux-image-powerpc64le",
        kernel_16k: None,
        has_modular_disks: true,
        rust_suite: "bookworm",
    },
    qemu: Emulator {
        user: "ppc64le",
        system: "ppc64",
        package: "qemu-system-ppc",
        // With `x-vof`, QEMU stands in for the firmware, which would take most of the time to boot.
        machine: "pseries,x-vof=on",
        cpu: |_| "power9",
        disk: "nvme",
        disk_drivers: &["nvme"],
    },
    kernel: KernelImage {
        // An image is an ELF file, and this is its machine.
        magic: (18, b"\x15\x00\x01\x00"),
        description: "a vmlinux",
        console: "hvc0",
    },
    bpf: Bpf {
        flags: &["--target=bpfel", "-D__TARGET_ARCH_powerpc", "-D__powerpc__", "-D__powerpc64__"],
        registers: "unsigned long gpr[32], nip, msr, orig_gpr3, ctr, link, xer, ccr;",
        argument_registers: 8,
        is_slow_to_parse: true,
        // libbpf has no parser for these operands.
        stand_in: Some(("libbpf", "bpftrace")),
    },
};
