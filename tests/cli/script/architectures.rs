//! Scripts for files of every word size and byte order.

use usdt_notes::Architecture;

use super::write_script_case;
use crate::sandbox::Sandbox;

const KINDS: &str = r#"
use std::net::Ipv4Addr;
use usdt_sys::probe;
fn main() {
    let (path, peer) = std::hint::black_box((String::from("/a/long/path"), Ipv4Addr::new(10, 1, 2, 3)));
    let (delta, big, retry) = std::hint::black_box((-7_i16, u64::MAX - 1, Some(3_u32)));
    probe!(k, request, delta, big, path = path.as_str(), peer, retry);
    probe!(k, kinds, 'é', 1.5_f32, std::time::Duration::new(2, 5), 1_u128 << 64 | 2);
}"#;

/// Builds a C and a Rust program, and writes a case for each that runs scripts for it.
fn write_cases(sandbox: &Sandbox, tracer: &str, triple: &str, rust_target: &str, flags: &str) {
    sandbox.write("c.c", include_str!("../programs/portable_operands.c")).write("r.rs", KINDS);
    let include = format!("-idirafter /usr/include/{}-linux-gnu/sys", std::env::consts::ARCH);
    sandbox
        .run(&format!("{triple}-gcc-12 {flags} -fno-ipa-cp -fno-ipa-sra {include} c.c -o c"))
        .exits(0);
    sandbox.build_usdt_sys_with(&["--target", rust_target, "--cfg=feature=\"ppc64le\""]);
    let target = format!("--target {rust_target} -Clinker={triple}-gcc-12 -Cstrip=debuginfo");
    sandbox.run(&format!("rustc --edition=2024 -O r.rs -L. --extern=usdt_sys {target}")).exits(0);
    // Starting bpftrace is what takes the time, so each program's two scripts are run as one.
    let case = |program: &str, [first, second]: [&str; 2], lines: &[&str]| {
        let path = format!("cases/{program}.c");
        let [first, second] = [first, second].map(|one| format!("{one} --tracer {tracer}"));
        write_script_case(sandbox, program, program, &second, &[]);
        let later = sandbox.read(&path);
        write_script_case(sandbox, program, program, &first, lines);
        sandbox.write(&path, sandbox.read(&path) + later.split_once('\n').unwrap().1);
    };
    let questions = [
        "-e many -e indexed -e sizes -e twins",
        r#"text --string 0 --where 'arg0 == "twelve bytes"'"#,
    ];
    let lines = [
        "* a:many -41 -3 60000 4 -5 -13 -4886718345 8 9",
        "* a:indexed -11",
        "* a:sizes {0x3, 0x4} 0x10201",
        r#"* a:text "twelve bytes""#,
        "* a:twins -1",
        "* a:twins 2 6",
    ];
    case("c", questions, &lines);
    let count = r#"request --where 'peer == "10.1.2.3" && path == "/a/long/path" && delta < 0' --count --by peer"#;
    let lines = [
        r#"* k:request delta=-7 big=18446744073709551614 path="/a/long/path" peer=10.1.2.3 retry=3"#,
        "* k:kinds U+00E9 bits:0x3fc00000 2.000000005s 0x00000000000000010000000000000002",
        "@all: 1",
        "@k_request[10.1.2.3]: 1",
    ];
    case("r", ["k:*", count], &lines);
}

fn assert_scripts_print(arch: &str, tracer: &str, triple: &str, rust_target: &str, flags: &str) {
    let sandbox = Sandbox::new();
    write_cases(&sandbox, tracer, triple, rust_target, flags);
    let cell = format!("--arch {arch} --compiler gcc-12 --opt O2 --tracer {tracer}");
    let run = sandbox.run(&format!("usdt test cases --json --no-cache {cell}")).exits(0);
    assert_eq!(run.column("verdict"), ["pass"; 2]);
}

#[test]
#[ignore = "bpftrace is slow under emulation"]
fn bpftrace_runs_them_on_riscv64() {
    assert_scripts_print(
        "riscv64",
        "bpftrace-0.23",
        "riscv64-linux-gnu",
        "riscv64gc-unknown-linux-gnu",
        "-O2",
    );
}

#[test]
#[ignore = "bpftrace is slow under emulation"]
fn bpftrace_runs_them_on_s390x() {
    assert_scripts_print(
        "s390x",
        "bpftrace-0.17",
        "s390x-linux-gnu",
        "s390x-unknown-linux-gnu",
        "-O2",
    );
}

#[test]
#[ignore = "bpftrace is slow under emulation"]
fn bpftrace_runs_them_on_ppc64le() {
    assert_scripts_print(
        "ppc64le",
        "bpftrace-0.17",
        "powerpc64le-linux-gnu",
        "powerpc64le-unknown-linux-gnu",
        "-O2",
    );
}

#[test]
fn what_bpftrace_misreads_comes_from_registers_and_what_it_cannot_do_is_said() {
    for (architecture, spec, words) in [
        (Architecture::S390x, "-4@%r2 8@%r3", r#"pid, (int64)(int32)reg("r2"), arg1)"#),
        (Architecture::Armv7, "-4@r0 -8@r4", "the note has 4 of its 8 bytes"),
        (Architecture::Ppc64le, "8@3", "libbpf, which refuses every argument on ppc64le"),
        (Architecture::I686, "4@%eax", "this needs a 64-bit kernel"),
    ] {
        let sandbox = Sandbox::new();
        sandbox.write("p", architecture.probed_program(&[("a", "b", spec)]));
        sandbox.run("usdt script p").exits(0).says(&[words]);
    }
}

#[test]
fn an_address_of_32_bits_has_no_sign() {
    let sandbox = Sandbox::new();
    sandbox.write("p", Architecture::I686.probed_program(&[("a", "b", "-4@%eax -4@%ecx")]));
    let address = r#"((uint64)(int64)(int32)reg("ax") & 0xffffffff)"#;
    for (flags, function) in [
        ("--string 0", "str("),
        ("--string 0:1", "buf("),
        ("--string 0:1 --count --by arg0", "str("),
        (r#"--string 0 --count --where arg0=="GET""#, "uptr((uint64)"),
    ] {
        let run = sandbox.run(&format!("usdt script p {flags}"));
        run.exits(0).says(&[&format!("{function}{address}")]);
    }
}
