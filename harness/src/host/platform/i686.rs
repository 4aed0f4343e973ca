use usdt_notes::Architecture;

use super::{Bpf, Debian, Emulator, KernelImage, Platform};

pub(super) const PLATFORM: Platform = Platform {
    architecture: Architecture::I686,
    is_default: false,
    triple: "i686-linux-gnu",
    rust_target: "i686-unknown-linux-gnu",
    conda: None,
    loader: "lib/ld-linux.so.2",
    usdt_sys_features: &[],
    widest_alignment: 4,
    returns: r"^ret$",
    long_nop: None,
    has_gold: true,
    lld: None,
    gdb_settings: &[],
    github_runner: "ubuntu-24.04",
    debian: Debian {
        name: "i386",
        multiarch: "i386-linux-gnu",
        // Debian 13 has no kernel for it.
        suite: "bookworm",
        absent_suites: &[],
        absent_packages: &[
            ("bookworm", "bpftrace"),
            ("bookworm", "libbpfcc-dev"),
            ("trixie", "bpftrace"),
            ("trixie", "libbpfcc-dev"),
            ("trixie", "linux-image-686-pae"),
        ],
        kernel: "linux-image-686-pae",
        kernel_16k: None,
        has_modular_disks: true,
        rust_suite: "bookworm",
    },
    qemu: Emulator {
        user: "i386",
        system: "i386",
        package: "qemu-system-x86",
        machine: "q35",
        cpu: |_| "n270",
        disk: "nvme",
        disk_drivers: &["nvme"],
    },
    kernel: KernelImage {
        // A kernel for x86_64 has the same, and wins: this one's must be named in `images`.
        magic: (0x202, b"HdrS"),
        description: "a bzImage, such as arch/x86/boot/bzImage",
        console: "ttyS0",
    },
    bpf: Bpf {
        flags: &["--target=bpfel", "-D__TARGET_ARCH_x86", "-D__i386__"],
        registers: "unsigned bx, cx, dx, si, di, bp, ax, ds, es, fs, gs, orig_ax, ip, cs, flags, sp, ss;",
        argument_registers: 0,
        is_slow_to_parse: false,
        // Debian does not build bpftrace for it.
        stand_in: Some(("bpftrace", "libbpf")),
    },
};
