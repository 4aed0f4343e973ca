use usdt_notes::Architecture;

use super::{Bpf, Debian, Emulator, KernelImage, Platform};

pub(super) const PLATFORM: Platform = Platform {
    architecture: Architecture::S390x,
    is_default: false,
    triple: "s390x-linux-gnu",
    rust_target: "s390x-unknown-linux-gnu",
    conda: None,
    loader: "lib/ld64.so.1",
    usdt_sys_features: &[],
    widest_alignment: 8,
    returns: r"^br %r14$",
    long_nop: None,
    has_gold: true,
    lld: Some("19"),
    gdb_settings: &[],
    github_runner: "ubuntu-24.04",
    debian: Debian {
        name: "s390x",
        multiarch: "s390x-linux-gnu",
        suite: "bookworm",
        absent_suites: &[],
        absent_packages: &[],
        kernel: "linux-image-s390x",
        kernel_16k: None,
        has_modular_disks: true,
        rust_suite: "trixie",
    },
    qemu: Emulator {
        user: "s390x",
        system: "s390x",
        package: "qemu-system-s390x",
        machine: "s390-ccw-virtio",
        cpu: |_| "qemu",
        disk: "virtio-blk-ccw",
        disk_drivers: &["virtio_blk"],
    },
    kernel: KernelImage {
        // An image starts with the status word by which the machine boots it.
        magic: (0, b"\x00\x08\x00\x00\x80\x00"),
        description: "a bzImage, such as arch/s390/boot/bzImage",
        console: "ttysclp0",
    },
    bpf: Bpf {
        flags: &["--target=bpfeb", "-D__TARGET_ARCH_s390", "-D__s390__", "-D__s390x__"],
        registers: "unsigned long args[1]; struct { unsigned long mask, addr; } psw; \
            unsigned long gprs[16];",
        argument_registers: 5,
        is_slow_to_parse: true,
        stand_in: None,
    },
};
