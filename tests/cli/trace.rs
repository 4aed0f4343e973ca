//! `usdt trace`, on programs that use SystemTap's header. `tracer/tests` covers threads and signals.

use std::io::{BufRead, BufReader};
use std::process::{Child, Command, Stdio};

use nix::sys::signal::Signal;
use serde_json::{Value, json};

use crate::processes::{as_nobody, send};
use crate::sandbox::{NATIVE, Run, Sandbox, USDT};

const FORMS: &str = r#"
#include <stdio.h>
#include <sys/sdt.h>
struct triple { long a, b, c; };
int global, table[8];
struct { long pad; short member; } record;
__thread long own, owns[4];
#define OPAQUE __attribute__((noinline))
OPAQUE void report(long i, double d, float f, struct triple *t, char *p) {
    static volatile int counter = 9;
    STAP_PROBE6(forms, places, global, record.member, table[i], own, owns[i], counter);
    STAP_PROBE5(forms, kinds, d, f, *t, p[i], -5);
}
int main(int argc, char **argv) {
    char text[] = { 0, 0, 'A' };
    struct triple t = { argc, 2, 3 };
    global = 10 + argc; record.member = -20 - argc; table[argc + 1] = 31; own = -40 - argc; owns[argc + 1] = 51;
    report(argc + 1, 1.5 * argc, -0.25f * argc, &t, text);
    return 3;
}"#;

fn arguments(sandbox: &Sandbox, line: &str, status: i32) -> Vec<Value> {
    let rows = sandbox.run(&format!("usdt trace --json {line}")).exits(status).rows();
    rows.iter().map(|row| row["args"].clone()).collect()
}

#[test]
fn every_form_that_compilers_emit_is_decoded() {
    let sandbox = Sandbox::new();
    sandbox.write("p.c", FORMS);
    let triple = json!({ "bytes": "010000000000000002000000000000000300000000000000" });
    let expected = [json!([11, -21, 31, -41, 51, 9]), json!([1.5, -0.25, triple, 65, -5])];
    let mut builds = vec![
        "gcc-12 -O0",
        "gcc-12 -O2",
        "gcc-12 -O2 -fno-pie -no-pie",
        "gcc-12 -O2 -fPIC",
        "gcc-12 -O2 -static",
        "clang-19 -O2",
    ];
    if NATIVE == "x86_64" {
        builds.extend([
            "gcc-12 -O2 -masm=intel",
            "gcc-12 -O2 -masm=intel -fno-pie -no-pie",
            "clang-19 -O2 -masm=intel",
        ]);
    }
    for build in builds {
        // An anchor is a local label, which no tracer can find.
        let plain = if build.starts_with("gcc") { "-fno-section-anchors" } else { "-w" };
        sandbox.run(&format!("{build} {plain} p.c -o p")).exits(0);
        assert_eq!(arguments(&sandbox, "-e forms -- ./p", 3), expected, "{build}");
    }
}

#[test]
#[cfg(target_arch = "x86_64")]
fn what_the_note_lacks_is_said_and_never_guessed() {
    let sandbox = Sandbox::new();
    let unit = |name| {
        format!(
            "#include <sys/sdt.h>\nstatic int twin; void {name}(int n) {{ twin += n; asm(\"\" ::: \"memory\"); STAP_PROBE1(a, twin, twin); }}\n"
        )
    };
    let main = "struct pair { long x, y; }; void two(int);\n\
        __attribute__((noipa)) void pass(struct pair p) { STAP_PROBE1(a, pair, p); }\n\
        int main(int argc) { one(1); two(2); pass((struct pair){ argc + 2, 4 }); }";
    sandbox.write("one.c", unit("one") + main).write("two.c", unit("two"));
    sandbox.run("gcc-12 -O2 -w one.c two.c -o p").exits(0);
    let events = arguments(&sandbox, "-- ./p", 0);
    assert!(
        events[..2].iter().all(|event| event[0]["unknown"].as_str().unwrap().contains("ambiguous")),
        "{events:?}"
    );
    assert_eq!(events[2][0]["known"], "0300000000000000");
    sandbox
        .write("two.c", "int twin; void two(int n) {}")
        .run("gcc-12 -O2 -w -rdynamic -s one.c two.c -o q")
        .exits(0);
    sandbox.run("usdt trace ./q").exits(0).says(&["takes `twin` for the global", "stripped"]);
    sandbox.run("strip p").exits(0);
    sandbox.run("usdt trace ./p").exits(0).says(&["no symbol `twin`", "holds 8 of its 16 bytes"]);
}

#[test]
fn libraries_are_followed_from_their_constructors_through_dlclose() {
    let sandbox = Sandbox::new();
    let library = "#include \"usdt.h\"\n__attribute__((constructor)) static void start(void) { if (USDT_IS_ACTIVE(lib, start)) USDT(lib, start, \"x\\033[2J\"); }";
    let body = r#"for (int i = 0; i < 2; i++) { dlclose(dlopen("./l.so", RTLD_NOW)); USDT(main, closed, "-"); }"#;
    sandbox.write("l.c", library).case("p.c", &[], body).run("usdt header -o usdt.h").exits(0);
    sandbox.run("gcc-12 -shared -fPIC l.c -o l.so").exits(0);
    sandbox.run("gcc-12 -include dlfcn.h p.c -o p").exits(0);
    sandbox.run("usdt trace -s 0 -o out -- ./p").exits(0);
    let out = sandbox.read("out");
    let events: Vec<_> = out.lines().map(|line| line.splitn(3, ' ').last().unwrap()).collect();
    assert_eq!(events, [r#"lib:start "x\u{1b}[2J""#, r#"main:closed "-""#].repeat(2));

    sandbox.run("usdt trace -o out -- ./absent").exits(2).says(&["cannot run ./absent"]);
    assert_eq!(sandbox.read("out"), out, "a mistyped command must not cost the last trace");
}

#[test]
fn a_binary_that_the_kernel_cannot_run_is_not_given_to_the_shell() {
    let sandbox = Sandbox::new();
    sandbox.case("p.c", &[], "USDT(a, b);").run("usdt header -o usdt.h").exits(0);
    // No emulator that the kernel knows of takes an object file.
    sandbox.run("s390x-linux-gnu-gcc-12 -c p.c -o foreign").exits(0);
    sandbox.run("install foreign runnable").exits(0);
    let run = sandbox.run("usdt trace ./runnable").exits(2);
    run.says(&["cannot run ./runnable: it is an ELF file for s390x"]);

    sandbox.script("damaged", "\x7fELF\n: >harm").script("plain", "exit 7");
    sandbox.run("usdt trace ./damaged").exits(2).says(&["an ELF file that is damaged"]);
    assert!(!sandbox.path("harm").exists());
    sandbox.run("usdt trace ./plain").exits(7);
}

/// Fires until its input ends, and then exits with 5 unless its semaphore is still set.
fn server() -> Sandbox {
    let body = "struct pollfd input = { 0, POLLIN }; prctl(PR_SET_PTRACER, PR_SET_PTRACER_ANY); \
        while (!poll(&input, 1, 1)) USDT(a, tick); USDT(a, tick); return 5 + USDT_IS_ACTIVE(a, tick);";
    let sandbox = Sandbox::new();
    sandbox.case("p.c", &[], body).run("usdt header -o usdt.h").exits(0);
    sandbox.run("gcc-12 -include poll.h -include sys/prctl.h p.c -o p").exits(0);
    sandbox
}

/// A tracer that has printed its first event.
fn tracing(mut command: Command) -> Child {
    let mut tracer = command.stdout(Stdio::piped()).spawn().unwrap();
    let mut line = String::new();
    BufReader::new(tracer.stdout.as_mut().unwrap()).read_line(&mut line).unwrap();
    assert!(line.ends_with(" a:tick\n"), "{line}");
    tracer
}

#[test]
fn without_root_it_lists_attaches_and_detaches() {
    let sandbox = server();
    sandbox.command("cp", &[USDT, "usdt"]).run().unwrap();
    let start = || {
        let server = as_nobody(&sandbox, "p").stdin(Stdio::piped()).spawn().unwrap();
        while !std::fs::read_to_string(format!("/proc/{}/stat", server.id()))
            .unwrap()
            .contains("(p) S")
        {}
        server
    };
    let usdt = |subcommand, server: &Child| {
        let mut command = as_nobody(&sandbox, "usdt");
        command.args([subcommand, "-p", &server.id().to_string()]);
        command
    };
    let mut server = start();
    let listed = String::from_utf8(usdt("list", &server).output().unwrap().stdout).unwrap();
    assert_eq!(listed.matches("a:tick").count(), 2, "{listed}");
    for signal in [Some(Signal::SIGINT), Some(Signal::SIGTERM), None] {
        let mut tracer = tracing(usdt("trace", &server));
        match signal {
            Some(signal) => send(&tracer, signal),
            None => drop(tracer.stdout.take()),
        }
        assert_eq!(tracer.wait_with_output().unwrap().status.code(), Some(0), "{signal:?}");
    }
    assert_eq!(server.wait().unwrap().code(), Some(5));
}

#[test]
fn after_sigterm_a_started_command_runs_on() {
    let (sandbox, mut command) = (server(), Command::new(USDT));
    command
        .args(["trace", "--", "sh", "-c", "./p; echo ended with $?"])
        .current_dir(sandbox.path(""))
        .stdin(Stdio::piped());
    let mut tracer = tracing(command);
    let input = tracer.stdin.take();
    send(&tracer, Signal::SIGTERM);
    assert_eq!(tracer.wait().unwrap().code(), Some(143));
    drop(input);
    assert!(std::io::read_to_string(tracer.stdout.unwrap()).unwrap().ends_with("ended with 5\n"));
}

#[test]
fn a_reader_that_stalls_does_not_keep_sigterm_from_detaching() {
    let (sandbox, mut command) = (Sandbox::new(), Command::new(USDT));
    sandbox.case(
        "p.c",
        &[],
        r#"do USDT(a, tick); while (USDT_IS_ACTIVE(a, tick)); fputs("free", stderr);"#,
    );
    sandbox.run("usdt header -o usdt.h").exits(0);
    sandbox.run("gcc-12 p.c -o p").exits(0);
    command.arg("trace").arg(sandbox.path("p")).stderr(Stdio::piped());
    let mut tracer = tracing(command);
    // A pipe's worth of events takes a fraction of this.
    std::thread::sleep(std::time::Duration::from_secs(2));
    send(&tracer, Signal::SIGTERM);
    let remarks = std::io::read_to_string(tracer.stderr.take().unwrap()).unwrap();
    assert!(remarks.starts_with("free") && remarks.contains("were not written"), "{remarks}");
    assert_eq!(tracer.wait().unwrap().code(), Some(143));
}

#[test]
fn a_process_that_does_not_exist_is_named() {
    let sandbox = Sandbox::new();
    for command in ["trace", "list"] {
        Run::of(&sandbox.command(USDT, &[command, "-p", "2147483647"]))
            .exits(2)
            .says(&["2147483647", "No such process"]);
    }
}
