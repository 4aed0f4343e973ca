//! Generated cases.

use crate::sandbox::{NATIVE, Sandbox};

#[test]
fn generated_programs_pass_on_both_architectures() {
    let line = "usdt test --json --random 6 --seed 1 --tracer builtin --tracer libbpf-1.5";
    let run = Sandbox::new().run(line).exits(0);
    assert_eq!(run.column("verdict"), ["pass"; (4 * 2 + 2) * 2 * 2 * 2]);
}

#[test]
fn a_failure_is_shrunk_to_a_small_case_that_still_fails() {
    let sandbox = Sandbox::new();
    let cell =
        format!("--arch {NATIVE} --compiler gcc-12 --opt O2 --header sdt --tracer libbpf-1.5");
    sandbox
        .run(&format!("usdt test --random 1 --seed 2 {cell}"))
        .exits(1)
        .says(&["shrunk to shrunk-random-2-0.c"]);
    let case = sandbox.read("shrunk-random-2-0.c");
    let expected: Vec<_> = case.lines().filter(|line| line.starts_with("//@")).collect();
    assert!(expected.len() == 1 && case.lines().count() < 32, "{case}");
    sandbox.run(&format!("usdt test shrunk-random-2-0.c {cell}")).exits(1);
    sandbox.run(&format!("usdt test shrunk-random-2-0.c {}", cell.replace("sdt", "usdt"))).exits(0);
}
