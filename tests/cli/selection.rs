//! Which cells run, and what becomes of those whose tools are missing.

use crate::sandbox::{FOREIGN, NATIVE, Run, Sandbox, USDT};

fn with_a_case() -> Sandbox {
    let sandbox = Sandbox::new();
    sandbox.case("case.c", &["expect: demo:one 7"], "USDT(demo, one, 7);");
    sandbox
}

#[test]
fn a_missing_compiler_is_a_skip_with_its_remedy() {
    let sandbox = with_a_case();
    let run = sandbox
        .test(&["case.c", "--compiler", "gcc-99"])
        .exits(0)
        .says(&["apt-get install g++-99"]);
    assert_eq!(run.column("verdict"), ["skip", "pass"]);
    assert_eq!(
        sandbox.path("tmp").read_dir().unwrap().count(),
        0,
        "a run without failures keeps nothing"
    );
}

#[test]
fn a_missing_tool_fails_a_profile_that_requires_it() {
    let run = with_a_case().usdt(&[
        "test",
        "case.c",
        "--json",
        "--profile",
        "ci",
        "--compiler",
        "clang-99",
    ]);
    let run = run.exits(1).says(&["allows no skips", "clang-99"]);
    assert_eq!(run.column("verdict"), ["fail"; 2 * 2 * 5]);
}

#[test]
fn a_run_in_which_nothing_ran_is_no_success() {
    let sandbox = with_a_case();
    sandbox.usdt(&["test", "case.c", "--compiler", "gcc-99"]).exits(2).says(&["nothing ran"]);
    sandbox.usdt(&["test", "case.c", "--compiler", "rustc"]).exits(2).says(&["nothing to run"]);
    sandbox.usdt(&["test", "tmp"]).exits(2).says(&["no case matches `tmp`"]);
    sandbox.usdt(&["test", "case.c", "--profile", "quik"]).exits(2).says(&["did you mean `quick`"]);
}

#[test]
fn a_guest_that_is_not_set_up_is_a_skip_and_doctor_says_so() {
    let sandbox = with_a_case();
    let with_empty_cache = |command| {
        let arguments = [command, "case.c", "--arch", FOREIGN, "--tracer", "bpftrace"];
        Run::of(&sandbox.command(USDT, &arguments).env("USDT_CACHE", sandbox.path("cache")))
    };
    let remedy = format!("run `usdt setup --arch {FOREIGN} --tracer bpftrace`");
    with_empty_cache("test").exits(2).says(&["guest is not set up", &remedy]);
    with_empty_cache("doctor").exits(1).says(&["MISSING", &remedy]);
    sandbox.usdt(&["doctor", "case.c", "--arch", FOREIGN]).exits(0).says(&["emulated guest"]);
}

#[test]
fn a_guest_needs_no_installed_qemu() {
    let sandbox = with_a_case();
    let arguments = ["doctor", "case.c", "--arch", FOREIGN, "--tracer", "bpftrace", "--packages"];
    let doctor = sandbox.command(USDT, &arguments).env("USDT_CACHE", sandbox.path("cache"));
    let run = Run::of(&doctor.env("PATH", sandbox.path("tmp"))).exits(0).says(&["mmdebstrap"]);
    assert!(!run.stdout.contains("qemu"), "{}", run.stdout);
}

#[test]
fn without_bpftrace_or_a_guest_the_built_in_tracer_stands_in_and_says_so() {
    let sandbox = with_a_case();
    let command = sandbox.command(
        USDT,
        &["test", "case.c", "--json", "--guest", "--compiler", "gcc-12", "--opt", "O0"],
    );
    let run = Run::of(&command.env("USDT_CACHE", sandbox.path("cache"))).exits(0);
    let run = run.says(&["using the built-in tracer in place of bpftrace", "usdt setup"]);
    assert_eq!([run.column("tracer"), run.column("verdict")], [["builtin"; 2], ["pass"; 2]]);
}

#[test]
fn doctor_lists_the_packages_to_install() {
    let run = with_a_case().usdt(&[
        "doctor",
        "case.c",
        "--packages",
        "--arch",
        NATIVE,
        "--compiler",
        "gcc-99",
    ]);
    assert_eq!(run.exits(0).stdout, "g++-99\n");
}

#[test]
fn flags_replace_axes_and_take_other_spellings() {
    let flags = "test case.c --json --compiler gcc-99 --arch arm64 --arch aarch64 --arch amd64 --opt -O3 --opt s";
    let run = with_a_case().usdt(&flags.split(' ').collect::<Vec<_>>());
    assert_eq!(run.column("arch"), ["aarch64", "aarch64", "x86_64", "x86_64"]);
    assert_eq!(run.column("opt"), ["O3", "Os", "O3", "Os"]);
}

#[test]
fn the_built_in_cases_are_there_in_any_folder() {
    let sandbox = Sandbox::new();
    let list = |selector| sandbox.usdt(&["test", "--list", selector]).exits(0).stdout;
    assert_eq!(list("integers"), "c/integers.c@c\nc/integers.c@c++\nrust/integers.rs\n");
    assert_eq!(list("c/static-library@c++"), "c/static-library@c++\n");
    let run = sandbox
        .usdt(&["test", "rust/integers", "--json", "--arch", NATIVE, "--opt", "O0"])
        .exits(0);
    assert_eq!(run.column("verdict"), ["pass"]);
}

#[test]
fn a_matrix_can_name_a_compiler_by_its_path() {
    let sandbox = with_a_case();
    let matrix = format!(
        "cases = ['../case.c']\n[compilers.mine]\nfamily = 'gcc'\nprograms.{NATIVE} = '/usr/bin/gcc-12'\n\
         [tracers.bpftrace]\ndebian = 'trixie'\n[profiles.quick]\nopts = ['O1']\n"
    );
    let run = sandbox
        .write("own/m.toml", matrix)
        .usdt(&["test", "--json", "--matrix", "own/m.toml"])
        .exits(0);
    let mut verdicts = run.says(&[&format!("set `programs.{FOREIGN}`")]).column("verdict");
    verdicts.sort();
    assert_eq!(verdicts, ["pass", "skip"]);
}

#[test]
fn a_named_case_that_gets_no_cell_is_mentioned() {
    with_a_case()
        .write("other.rs", "")
        .test(&["case.c", "other.rs"])
        .exits(0)
        .says(&["not run", "other.rs"]);
}
