//! Builds the tests of usdt-trace and the `usdt` command for other architectures, and runs them in
//! their guests.

use std::os::unix::fs::PermissionsExt;
use std::path::{Path, PathBuf};

use usdt_harness::report::details;
use usdt_harness::{Cache, Case, Choices, Matrix, Plan, Runner, Tools, Verdict};

use crate::sandbox::{FOREIGN, Sandbox};
use crate::traced;

/// The tests of usdt-trace that need only their own program, and the arguments of each.
const SUITES: [(&str, &str); 4] =
    [("all", ""), ("sites", ""), ("alone", ""), ("captures", "--skip the_manual_shows")];

/// One cell in the guest. Its tracer is one that `scripts/test` sets up, and is given nothing to do.
fn plan(case: &Path, architecture: &str) -> Plan {
    let mut choices = Choices::default();
    choices.profile = Some("guests".to_owned());
    choices.architectures = vec![architecture.parse().unwrap()];
    choices.compilers = vec!["rustc".to_owned()];
    choices.opts = vec!["O0".parse().unwrap()];
    choices.always_guest = true;
    let cases = Case::at([case]).unwrap();
    Plan::of(&Matrix::load(Path::new("matrix.toml")).unwrap(), cases, choices).unwrap()
}

/// The compilers that the harness has for an architecture.
struct Compilers {
    architecture: &'static str,
    gcc: String,
    /// A command for the shell, without the target.
    rustc: String,
    target: String,
}

impl Compilers {
    fn find(architecture: &'static str) -> Self {
        let (any, cache) = (
            plan(Path::new("usdt-sys/examples/service.rs"), architecture),
            Cache::locate().unwrap(),
        );
        let commands = Tools::new(&any, &cache).compiler_commands(&any.cells[0]).unwrap();
        let target = commands[1].split(' ').skip_while(|&word| word != "--target").nth(1).unwrap();
        let rustc = commands[1].replace(&format!(" --target {target}"), "");
        Self { architecture, gcc: commands[0].clone(), rustc, target: target.to_owned() }
    }

    /// Has cargo build these tests of usdt-trace, and perhaps the command. Copies them into `sandbox`.
    fn build(&self, suites: &[(&str, &str)], with_command: bool, sandbox: &Sandbox) {
        let folder = Path::new(env!("CARGO_TARGET_TMPDIR")).join(self.architecture);
        std::fs::create_dir_all(&folder).unwrap();
        let rustc = folder.join("rustc");
        std::fs::write(&rustc, format!("#!/bin/sh\nexec {} \"$@\"\n", self.rustc)).unwrap();
        std::fs::set_permissions(&rustc, std::fs::Permissions::from_mode(0o755)).unwrap();
        let mut arguments = vec!["build", "--locked", "-pusdt-trace", "--target", &self.target];
        arguments.push("--message-format=json-render-diagnostics");
        arguments.extend(suites.iter().flat_map(|&(name, _)| ["--test", name]));
        if with_command {
            arguments.extend(["-pusdt-kit", "--bin=usdt"]);
        }
        let linker =
            format!("CARGO_TARGET_{}_LINKER", self.target.to_uppercase().replace('-', "_"));
        let messages = duct::cmd(env!("CARGO"), arguments)
            .env("RUSTC", rustc)
            .env("CARGO_TARGET_DIR", folder)
            .env("CARGO_INCREMENTAL", "0")
            .env("CARGO_PROFILE_DEV_DEBUG", "0")
            .env(linker, &self.gcc)
            .read()
            .unwrap();
        for line in messages.lines() {
            let message: serde_json::Value = serde_json::from_str(line).unwrap();
            if let Some(program) = message["executable"].as_str() {
                let name = message["target"]["name"].as_str().unwrap();
                std::fs::copy(program, sandbox.path(name)).unwrap();
            }
        }
    }

    /// Writes a case that runs `script` among copies of the files in `sandbox`, and that expects
    /// these patterns of its output.
    fn case(&self, sandbox: &Sandbox, script: &str, expected: &[&str]) -> PathBuf {
        sandbox.write("run.sh", script).write("unpack.c", include_str!("programs/unpack.c"));
        sandbox.run("tar -cf tmp/files.tar --exclude=./tmp .").exits(0);
        sandbox.run(&format!("{} -Wa,-Itmp unpack.c -o unpack", self.gcc)).exits(0);
        let expected =
            String::from_iter(expected.iter().map(|line| format!("//@ untraced: {line}\n")));
        sandbox.write("case.rs", format!("//@ program: unpack\n//@ timeout: 900\n{expected}"));
        sandbox.path("case.rs")
    }
}

/// Runs these suites in the guest, and then perhaps `traced.sh`.
#[track_caller]
fn assert_works_on(architecture: &'static str, suites: &[(&str, &str)], with_command: bool) {
    const PASSED: &str = r"/^test result: ok. [1-9]\d* passed; 0 failed; 0 ignored/";
    let compilers = Compilers::find(architecture);
    let sandbox = if with_command { traced::build(&compilers.gcc) } else { Sandbox::new() };
    compilers.build(suites, with_command, &sandbox);
    let (mut script, mut expected) = (String::new(), Vec::new());
    for (name, arguments) in suites {
        // Only a suite that fails prints more than its last line.
        script +=
            &format!("./{name} {arguments} >log 2>&1 && grep '^test result' log || cat log\n");
        expected.push(PASSED);
    }
    if with_command {
        script += "dash traced.sh\n";
        expected.extend(["/^ok: /"; traced::CHECKS]);
    }
    assert_passes(&compilers.case(&sandbox, &script, &expected), architecture);
}

#[test]
fn the_tracer_and_capture_pass_their_tests_on_the_other_architecture() {
    assert_works_on(FOREIGN, &SUITES[..2], false);
}

macro_rules! in_guests {
    ($($name:ident: $architecture:expr,)*) => {$(
        #[test]
        #[ignore = "it builds the whole command for another architecture"]
        fn $name() {
            assert_works_on($architecture, &SUITES, true);
        }
    )*};
}

in_guests! {
    the_command_and_capture_work_on_the_other_architecture: FOREIGN,
    the_command_and_capture_work_on_riscv64: "riscv64",
    the_command_and_capture_work_on_s390x: "s390x",
    the_command_and_capture_work_on_ppc64le: "ppc64le",
    the_command_and_capture_work_on_armv7: "armv7",
    the_command_and_capture_work_on_i686: "i686",
}

/// Otherwise the tests above would not show that the tracer and `capture` cope with that.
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
    assert_passes(&folder.path().join("case.rs"), FOREIGN);
}

#[track_caller]
fn assert_passes(case: &Path, architecture: &str) {
    let (plan, cache) = (plan(case, architecture), Cache::locate().unwrap());
    let outcome = Runner::new(&plan, &cache).outcomes(|_| {}).unwrap().remove(0);
    assert_eq!(outcome.verdict, Verdict::Pass, "{:?} {}", outcome.reason, details(&outcome));
}
