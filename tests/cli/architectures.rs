//! The architectures beyond x86_64 and arm64, in the matrix.

use std::collections::BTreeSet;

use crate::sandbox::Sandbox;

const LATER: [&str; 5] = ["riscv64", "s390x", "ppc64le", "armv7", "i686"];

/// Integers of every size, a semaphore, and text, in C and in Rust.
fn traces_in_its_guest(arch: &str, tracer: &str) {
    let cases = "c/integers.c@c c/semaphore-implicit.c@c rust/by-name.rs";
    let line = format!("usdt test --json {cases} --profile guests --arch {arch}");
    let run = Sandbox::new().run(&line).exits(0);
    assert_eq!(run.column("verdict"), ["pass"; 3]);
    assert_eq!(run.column("tracer"), [tracer; 3]);
    assert_eq!(run.column("compiler"), ["gcc-12", "gcc-12", "rustc"]);
    assert!(run.column("machine").iter().all(|machine| machine.contains("guest, Linux")));
}

#[test]
fn bpftrace_traces_on_riscv64() {
    traces_in_its_guest("riscv64", "bpftrace");
}

#[test]
fn bpftrace_traces_on_s390x() {
    traces_in_its_guest("s390x", "bpftrace");
}

#[test]
fn bpftrace_traces_on_ppc64le() {
    traces_in_its_guest("ppc64le", "bpftrace");
}

#[test]
fn libbpf_traces_on_armv7() {
    traces_in_its_guest("armv7", "libbpf");
}

#[test]
fn libbpf_traces_on_i686() {
    traces_in_its_guest("i686", "libbpf");
}

/// This guest's stack is at addresses that a `long` has as negative.
#[test]
fn libbpf_reads_each_of_twelve_arguments_in_five_ways() {
    let sandbox = Sandbox::new();
    let expects = [r#""GET""#, r#"b"G""#, r#"b"GE""#, r#"b"GET""#, "7"]
        .map(|value| format!("expect: a:b {}", [value; 12].join(" ")));
    let body = format!(
        r#"char s[] = "GET"; for (int i = 0; i < 5; i++) USDT(a, b, {});"#,
        ["i < 4 ? (long)s : 7"; 12].join(", ")
    );
    sandbox.case("many.c", &expects.each_ref().map(String::as_str), &body);
    sandbox.run("usdt test many.c --profile guests --arch i686").exits(0).says(&["1 passed"]);
}

/// A reader whose loop the verifier has to follow is too large for two of these programs.
#[test]
#[ignore = "it fetches one more tracer for a guest"]
fn libbpf_reads_generated_probes_on_s390x() {
    let (sandbox, cells) =
        (Sandbox::new(), "--arch s390x --compiler rustc --opt O2 --tracer libbpf");
    sandbox.run(&format!("usdt setup {cells}")).exits(0);
    let run = sandbox.run(&format!("usdt test --random 38 --seed 17 --json {cells}")).exits(0);
    assert_eq!(run.column("verdict"), ["pass"; 13]);
}

#[test]
#[ignore = "it boots a guest once more for each of its tries"]
fn on_riscv64_strings_load_only_where_bpf_is_compiled() {
    let sandbox = Sandbox::new();
    let directives = [r#"expect: a:text "GET""#, "tracer-flags(bpftrace): -v"];
    sandbox.case("text.c", &directives, r#"char s[] = "GET"; USDT(a, text, s);"#);
    let line = "usdt test text.c --profile guests --arch riscv64 --kernel 6.12 --boot-option";
    let with = |setting| sandbox.run(&format!("{line} sysctl.net.core.bpf_jit_enable={setting}"));
    with(1).exits(0).says(&["1 passed"]);
    with(0).exits(1).says(&["requires BPF JIT compiler"]);
}

/// The architecture of each job that a workflow gets.
fn scheduled(sandbox: &Sandbox, flags: &str) -> BTreeSet<String> {
    let jobs = sandbox.run(&format!("usdt matrix --github {flags}")).exits(0).rows().remove(0);
    let arch = |job: &serde_json::Value| job["arch"].as_str().unwrap().to_owned();
    jobs["include"].as_array().unwrap().iter().map(arch).collect()
}

#[test]
fn only_a_matrix_that_names_them_has_the_later_architectures() {
    let (sandbox, first) = (Sandbox::new(), ["aarch64", "x86_64"].map(str::to_owned));
    let all = first.clone().into_iter().chain(LATER.map(str::to_owned)).collect();
    assert_eq!(scheduled(&sandbox, "--profile world"), all);
    for profile in ["quick", "ci", "full", "linking", "witnesses"] {
        assert_eq!(scheduled(&sandbox, &format!("--profile {profile}")), first.clone().into());
    }
    sandbox.write("matrix.toml", "compilers.gcc-12 = {}\ntracers.gdb = { debian = 'trixie' }\n");
    assert_eq!(scheduled(&sandbox, "--kernel 6.12"), first.into());
}

#[test]
fn what_an_architecture_lacks_has_no_cell_and_says_why() {
    let sandbox = Sandbox::new();
    for (flags, cause) in [
        ("--arch riscv64 --linker gold", "gold cannot link for this architecture"),
        ("--arch riscv64 --tracer bpftrace-0.17", "Debian bookworm has no bpftrace for riscv64"),
        ("--arch i686 --tracer bpftrace", "has no bpftrace for i686"),
    ] {
        sandbox.run(&format!("usdt matrix c/integers {flags}")).exits(2).says(&[cause]);
    }
}
