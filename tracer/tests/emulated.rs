//! Tracing under qemu-user. These need it, and a gcc for each architecture.

use std::os::unix::process::ExitStatusExt;
use std::path::Path;
use std::process::{Command, ExitStatus};
use std::time::{Duration, Instant};

use usdt_notes::Architecture;
use usdt_trace::{Notice, ProblemKind, Tracer};

const FORK: &str = "qemu-user's gdb stub cannot follow a fork";
const EXEC: &str = "qemu-user's gdb stub cannot follow an exec";
const CLOSED: &str = "qemu-user's gdb stub cannot follow a program that closes its socket";

const PRELUDE: &str = r#"
    #include <pthread.h>
    #include <signal.h>
    #include <stdlib.h>
    #include <sys/resource.h>
    #include <sys/wait.h>
    #include <unistd.h>
    #include "usdt.h"
    static void *fire(void *unused) { USDT(t, fired, -7); return unused; }
    static void close_all(void) { for (int fd = 3; fd < 64; fd++) close(fd); }
    __attribute__((constructor)) static void no_core(void) { setrlimit(RLIMIT_CORE, &(struct rlimit){ 0 }); }
"#;

fn build(architecture: Architecture, body: &str, program: &Path) {
    let source = program.with_extension("c");
    std::fs::write(&source, format!("{PRELUDE} int main(void) {{ {body} }}")).unwrap();
    let headers = concat!("-I", env!("CARGO_MANIFEST_DIR"), "/../tests/released/generated");
    let mut statuses = ["gcc", "gcc-12"].into_iter().flat_map(|gcc| {
        let mut command = Command::new(format!("{architecture}-linux-gnu-{gcc}"));
        command.args([headers, "-pthread", "-o"]).args([program, &source]).status()
    });
    assert!(statuses.next().unwrap_or_else(|| panic!("no gcc for {architecture}")).success());
}

/// On each architecture, traces a `main` with this body until it ends or has given `most` lines.
/// It must give the `expected` events and problems, and a status that is right.
#[track_caller]
fn assert_traces(body: &str, most: usize, expected: &[&str], is_right: fn(ExitStatus) -> bool) {
    for &architecture in Architecture::ALL {
        let folder = tempfile::tempdir().unwrap();
        let (program, mut lines) = (folder.path().join("program"), Vec::new());
        build(architecture, body, &program);
        let sysroot = format!("/usr/{architecture}-linux-gnu");
        let sysroot = if Architecture::host() == Some(architecture) { "/" } else { &sysroot };
        let tracer = Tracer::new().only("t:*".parse().unwrap());
        let status = tracer.spawn_emulated(architecture, sysroot.as_ref(), &program, |notice| {
            match notice {
                Notice::Hit(mut hit) => lines.push(hit.event().to_string()),
                Notice::Problem(problem) => {
                    assert_eq!((problem.kind, &problem.file), (ProblemKind::Unfollowed, &None));
                    lines.push(problem.message.clone());
                }
                Notice::Warning(text) => assert_eq!(lines.last().unwrap(), text),
                _ => {}
            }
            lines.len() < most
        });
        let status = status.unwrap();
        assert_eq!(lines, expected, "{architecture}: {body}");
        assert!(is_right(status), "{architecture}: {body}: {status}");
    }
}

#[track_caller]
fn assert_exits_with_3(body: &str, expected: &[&str]) {
    assert_traces(body, usize::MAX, expected, |status| status.code() == Some(3));
}

#[test]
fn threads_and_more_system_calls_than_a_pipe_holds_are_followed() {
    let body = "pthread_t thread; pthread_create(&thread, 0, fire, 0); pthread_join(thread, 0);
        for (int i = 0; i < 20000; i++) getppid();
        fire(0); return 3;";
    assert_exits_with_3(body, &["t:fired -7"; 2]);
}

#[test]
fn every_way_to_fork_is_reported_once_and_in_order() {
    for fork in ["fork", "vfork"] {
        let body = format!(
            "fire(0); for (int i = 0; i < 2; i++) {{ if (!{fork}()) _exit(0); wait(0); }}
            fire(0); return 3;"
        );
        assert_exits_with_3(&body, &["t:fired -7", FORK, "t:fired -7"]);
    }
    assert_exits_with_3(r#"return system("exit 3") >> 8;"#, &[FORK, EXEC]);
}

#[test]
fn an_exec_is_reported_even_if_it_fails() {
    assert_exits_with_3(r#"execl("/bin/sh", "sh", "-c", "exit 3", NULL);"#, &[EXEC]);
    assert_exits_with_3(
        r#"execl("/no/such", "", NULL); fire(0); return 3;"#,
        &[EXEC, "t:fired -7"],
    );
}

#[test]
fn a_closed_socket_is_reported_and_a_signal_is_not() {
    assert_exits_with_3("close_all(); return 3;", &[CLOSED]);
    let has_trapped = |status: ExitStatus| status.signal() == Some(libc::SIGTRAP);
    assert_traces("close_all(); fire(0);", usize::MAX, &[CLOSED], has_trapped);
    for body in ["raise(SIGTERM);", "raise(SIGKILL);"] {
        assert_traces(body, usize::MAX, &[], |status| status.signal().is_some());
    }
}

#[test]
fn a_daemon_is_not_waited_for() {
    let folder = tempfile::tempdir().unwrap();
    // It logs all the while, and ends when the folder goes or after two minutes.
    let body = format!(
        "if (fork()) return 3;
        alarm(120); close(1); close(2); while (!access({:?}, F_OK)) usleep(1000);",
        folder.path()
    );
    let start = Instant::now();
    assert_exits_with_3(&body, &[FORK]);
    assert!(start.elapsed() < Duration::from_secs(120));
}

#[test]
fn a_listener_can_stop_a_program_that_forks_and_then_hangs() {
    let is_killed = |status: ExitStatus| status.signal() == Some(libc::SIGKILL);
    assert_traces("if (fork()) sleep(120);", 1, &[FORK], is_killed);
}
