use usdt_notes::Architecture;

use super::Platform;

pub(super) const PLATFORM: Platform = Platform {
    architecture: Architecture::Aarch64,
    triple: "aarch64-linux-gnu",
    rust_target: "aarch64-unknown-linux-gnu",
    debian: "arm64",
    conda: "linux-aarch64",
    loader: "lib/ld-linux-aarch64.so.1",
    qemu_package: "qemu-system-arm",
    qemu_machine: "virt",
    // `max` has pointer authentication, which is slow to emulate.
    emulated_cpu: "cortex-a72",
    console: "ttyAMA0",
    github_runner: "ubuntu-24.04-arm",
    long_nop: None,
    bpf_flags: &["-D__TARGET_ARCH_arm64", "-D__aarch64__"],
};
