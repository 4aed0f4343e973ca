//! No compiler, tracer or guest outlives a run.

use std::time::{Duration, Instant};

use nix::sys::signal::{Signal, kill};
use nix::sys::stat::Mode;
use nix::unistd::{Pid, mkfifo};

use crate::sandbox::{FOREIGN, NATIVE, Sandbox, USDT};

/// The command lines of the processes that work in the sandbox, or on files in it.
fn processes(sandbox: &Sandbox) -> Vec<String> {
    let folder = sandbox.path("");
    let found = std::fs::read_dir("/proc").unwrap().flatten().filter_map(|process| {
        let command = String::from_utf8_lossy(&std::fs::read(process.path().join("cmdline")).ok()?)
            .replace('\0', " ");
        process.path().join("cwd").read_link().ok()?.starts_with(&folder).then_some(command)
    });
    found.collect()
}

#[track_caller]
fn eventually(condition: impl Fn() -> bool) {
    let deadline = Instant::now() + Duration::from_secs(120);
    while !condition() {
        assert!(Instant::now() < deadline);
        std::thread::sleep(Duration::from_millis(50));
    }
}

/// Starts a run, and sends `signal` once a process has one of `names` in its command line.
fn interrupt(sandbox: &Sandbox, arch: &str, names: &[&str], signal: Signal) -> Option<i32> {
    let arguments = ["test", "case.c", "--arch", arch, "--compiler", "gcc-12", "--opt", "O0"];
    let run = sandbox.command(USDT, &arguments).stderr_null().unchecked().start().unwrap();
    eventually(|| {
        processes(sandbox).iter().any(|command| names.iter().any(|name| command.contains(name)))
    });
    kill(Pid::from_raw(run.pids()[0].cast_signed()), signal).unwrap();
    run.wait().unwrap().status.code()
}

#[track_caller]
fn assert_cleans_up(sandbox: &Sandbox, arch: &str, names: &[&str], signal: Signal) {
    assert_eq!(interrupt(sandbox, arch, names, signal), Some(130));
    assert_eq!(processes(sandbox), [""; 0]);
    assert_eq!(sandbox.path("tmp").read_dir().unwrap().count(), 0);
}

/// The compiler proper, a grandchild, blocks on opening the header.
fn stuck_compiler() -> Sandbox {
    let sandbox = Sandbox::new();
    mkfifo(&sandbox.path("never.h"), Mode::S_IRWXU).unwrap();
    sandbox.write("case.c", "//@ expect: demo:one\n#include \"never.h\"\n");
    sandbox
}

fn stuck_under_the_tracer() -> Sandbox {
    let sandbox = Sandbox::new();
    let body = "USDT(demo, one); if (USDT_IS_ACTIVE(demo, one)) pause();";
    sandbox.case("case.c", &["expect: demo:one", "timeout: 600"], body);
    sandbox
}

#[test]
fn ctrl_c_ends_a_compiler() {
    assert_cleans_up(&stuck_compiler(), NATIVE, &["/cc1 "], Signal::SIGINT);
}

#[test]
fn a_time_out_ends_a_compiler() {
    let sandbox = stuck_compiler();
    let matrix = "[tracers.bpftrace]\ndebian = 'trixie'\n[profiles.quick]\n[timeouts]\nbuild = 1\n";
    sandbox.write("matrix.toml", matrix).test(&["case.c"]).exits(1).says(&["the build timed out"]);
    assert_eq!(processes(&sandbox), [""; 0]);
}

#[test]
fn ctrl_c_ends_a_tracer_and_its_program() {
    // Without privileges, both are inside a guest.
    assert_cleans_up(
        &stuck_under_the_tracer(),
        NATIVE,
        &["script.bt", "qemu-system"],
        Signal::SIGINT,
    );
}

#[test]
fn sigterm_ends_a_guest() {
    assert_cleans_up(&stuck_under_the_tracer(), FOREIGN, &["qemu-system"], Signal::SIGTERM);
}

#[test]
fn even_sigkill_leaves_no_guest() {
    let sandbox = stuck_under_the_tracer();
    assert_eq!(interrupt(&sandbox, FOREIGN, &["qemu-system"], Signal::SIGKILL), None);
    eventually(|| processes(&sandbox).is_empty());
}

#[test]
fn a_guest_that_does_not_boot_fails_its_cells() {
    let sandbox = stuck_under_the_tracer();
    sandbox.write("matrix.toml", "[tracers.bpftrace]\ndebian = 'trixie'\n[profiles.quick]\n[guest]\nmemory = 1\n[timeouts]\nboot = 2\n");
    sandbox
        .usdt(&["test", "case.c", "--arch", FOREIGN, "--compiler", "gcc-12"])
        .exits(1)
        .says(&["while booting"]);
    assert_eq!(processes(&sandbox), [""; 0]);
}

#[test]
fn a_program_can_neither_leave_a_daemon_nor_signal_the_harness() {
    let sandbox = Sandbox::new();
    let body = "int ends[2]; char byte; signal(SIGTERM, SIG_IGN); kill(0, SIGTERM); USDT(demo, one); \
        if (pipe(ends) || !fork()) { setsid(); close(ends[1]); pause(); } close(ends[1]); if (read(ends[0], &byte, 1)) return 1;";
    sandbox
        .case("case.c", &["expect: demo:one", "flags: -include signal.h"], body)
        .test(&["case.c"])
        .exits(0);
    assert_eq!(processes(&sandbox), [""; 0]);
}

#[test]
fn a_program_leaves_no_daemon_without_root_either() {
    let sandbox = Sandbox::new();
    let body = "USDT(demo, one); if (!fork()) { setsid(); pause(); } usleep(100000);";
    sandbox.case("case.c", &["expect: demo:one"], body);
    sandbox.command("cp", &[USDT, "usdt"]).run().unwrap();
    sandbox.run("chmod -R a+rwX .").exits(0);
    let as_user = "setpriv --reuid nobody --regid nogroup --clear-groups ";
    let as_user = if nix::unistd::geteuid().is_root() { as_user } else { "" };
    let cache = sandbox.path("cache");
    let test = format!("./usdt test case.c --arch {NATIVE} --compiler gcc-12 --opt O2");
    let line =
        format!("{as_user}env USDT_CACHE={} {test} --tracer gdb --tracer builtin", cache.display());
    sandbox.run(&line).exits(0).says(&["2 passed"]);
    assert_eq!(processes(&sandbox), [""; 0]);
}
