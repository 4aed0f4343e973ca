use usdt_notes::Architecture;

use super::{Bpf, Debian, Emulator, KernelImage, Platform};

pub(super) const PLATFORM: Platform = Platform {
    architecture: Architecture::Armv7,
    is_default: false,
    triple: "arm-linux-gnueabihf",
    rust_target: "armv7-unknown-linux-gnueabihf",
    conda: None,
    loader: "lib/ld-linux-armhf.so.3",
    usdt_sys_features: &[],
    widest_alignment: 8,
    returns: r"^(bx lr|pop \{.*pc\})",
    long_nop: None,
    has_gold: true,
    lld: None,
    gdb_settings: &[],
    github_runner: "ubuntu-24.04",
    debian: Debian {
        name: "armhf",
        multiarch: "arm-linux-gnueabihf",
        suite: "trixie",
        absent_suites: &[],
        absent_packages: &[("bookworm", "bpftrace")],
        kernel: "linux-image-armmp",
        kernel_16k: None,
        has_modular_disks: true,
        rust_suite: "bookworm",
    },
    qemu: Emulator {
        user: "arm",
        system: "arm",
        package: "qemu-system-arm",
        // This kernel cannot reach devices above 4 GiB.
        machine: "virt,highmem=off",
        cpu: |_| "cortex-a15",
        disk: "nvme",
        disk_drivers: &["nvme"],
    },
    kernel: KernelImage {
        magic: (0x24, b"\x18\x28\x6f\x01"),
        description: "a zImage, such as arch/arm/boot/zImage",
        console: "ttyAMA0",
    },
    bpf: Bpf {
        flags: &["--target=bpfel", "-D__TARGET_ARCH_arm", "-D__arm__"],
        registers: "unsigned uregs[18];",
        argument_registers: 4,
        is_slow_to_parse: false,
        // bpftrace has bcc parse operands, and bcc has no parser for these.
        stand_in: Some(("bpftrace", "libbpf")),
    },
};
