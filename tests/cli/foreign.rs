//! Builds the tests of usdt-trace for the other architecture, and runs them in its guest.

use std::os::unix::fs::PermissionsExt;
use std::path::Path;

use usdt_harness::report::details;
use usdt_harness::{Cache, Case, Choices, Matrix, Plan, Runner, Tools, Verdict};

const FOREIGN: &str = if cfg!(target_arch = "x86_64") { "aarch64" } else { "x86_64" };

fn plan(case: &Path) -> Plan {
    let mut choices = Choices::default();
    choices.architectures = vec![FOREIGN.parse().unwrap()];
    choices.compilers = vec!["rustc".to_owned()];
    choices.opts = vec!["O0".parse().unwrap()];
    choices.tracers = vec!["bpftrace-0.23".to_owned()];
    let cases = Case::at([case]).unwrap();
    Plan::of(&Matrix::load(Path::new("matrix.toml")).unwrap(), cases, choices).unwrap()
}

/// With the rustc and the linker that the harness has for that architecture.
fn build(folder: &Path, cache: &Cache) -> String {
    let (target, any) =
        (format!("{FOREIGN}-unknown-linux-gnu"), plan(Path::new("usdt-sys/examples/service.rs")));
    let commands = Tools::new(&any, cache).compiler_commands(&any.cells[0]).unwrap();
    let (rustc, script) =
        (folder.join("rustc"), commands[1].replace(&format!(" --target {target}"), ""));
    std::fs::write(&rustc, format!("#!/bin/sh\nexec {script} \"$@\"\n")).unwrap();
    std::fs::set_permissions(&rustc, std::fs::Permissions::from_mode(0o755)).unwrap();
    let cargo = duct::cmd!(
        env!("CARGO"),
        "test",
        "--locked",
        "-pusdt-trace",
        "--test=all",
        "--no-run",
        "--message-format=json",
        "--target",
        &target
    );
    let messages = cargo
        .env("RUSTC", rustc)
        .env("CARGO_TARGET_DIR", folder)
        .env("CARGO_PROFILE_DEV_DEBUG", "0")
        .env(
            format!("CARGO_TARGET_{}_LINKER", target.to_uppercase().replace('-', "_")),
            &commands[0],
        )
        .read()
        .unwrap();
    let mut messages =
        messages.lines().map(|line| serde_json::from_str::<serde_json::Value>(line).unwrap());
    messages.find_map(|message| Some(message["executable"].as_str()?.to_owned())).unwrap()
}

#[test]
fn the_tracer_and_capture_pass_their_tests_on_the_other_architecture() {
    let (folder, cache) =
        (Path::new(env!("CARGO_TARGET_TMPDIR")).join(FOREIGN), Cache::locate().unwrap());
    std::fs::create_dir_all(&folder).unwrap();
    let (case, program) = (folder.join("case.rs"), build(&folder, &cache));
    let lines = ["...", "/^test result: ok. \\d\\d passed; 0 failed; 0 ignored/", "..."];
    let expected = lines.map(|line| format!("//@ untraced: {line}\n")).concat();
    std::fs::write(&case, format!("//@ program: {program}\n//@ timeout: 400\n{expected}")).unwrap();
    assert_passes(&case, &cache);
}

/// Otherwise the test above would not show that the tracer and `capture` cope with that.
#[test]
fn in_a_guest_only_its_tracer_can_write_to_a_programs_code() {
    const CASE: &str = r#"//@ untraced: Err(Some(5))
use std::os::unix::fs::FileExt;
fn main() {
    let memory = std::fs::File::options().write(true).open("/proc/self/mem").unwrap();
    let code = main as *const u8;
    let written = memory.write_at(&[unsafe { *code }], code as u64);
    println!("{:?}", written.map_err(|error| error.raw_os_error()));
}"#;
    let folder = tempfile::tempdir().unwrap();
    std::fs::write(folder.path().join("case.rs"), CASE).unwrap();
    assert_passes(&folder.path().join("case.rs"), &Cache::locate().unwrap());
}

#[track_caller]
fn assert_passes(case: &Path, cache: &Cache) {
    let outcome = Runner::new(&plan(case), cache).outcomes(|_| {}).unwrap().remove(0);
    assert_eq!(outcome.verdict, Verdict::Pass, "{:?} {}", outcome.reason, details(&outcome));
}
