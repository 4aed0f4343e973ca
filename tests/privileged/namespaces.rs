//! Processes in namespaces that the tests make.

use std::io::{BufRead, BufReader};
use std::process::{Command, Stdio};

use crate::sandbox::{Run, Sandbox, USDT};

const SERVER: &str =
    r#"puts("up"); fflush(stdout); for (;;) { USDT_WITH_SEMA(a, tick, 7); usleep(10000); }"#;

fn build(body: &str) -> Sandbox {
    let sandbox = Sandbox::new();
    sandbox.case("p.c", &[], body).run("usdt header -o usdt.h").exits(0);
    sandbox.run("gcc-12 -O2 p.c -o p").exits(0);
    sandbox
}

pub fn the_proc_of_another_namespace_is_refused() {
    let sandbox = build("USDT(a, b);");
    let unshare =
        |more: &[&str]| {
            Run::of(&sandbox.command(
                "unshare",
                &[&["--pid", "--fork"], more, &[USDT, "trace", "./p"]].concat(),
            ))
        };
    assert_eq!(unshare(&[]).exits(2).says(&["another PID namespace"]).stdout, "");
    unshare(&["--mount-proc"]).exits(0).says(&[" a:b\n"]);
}

/// The program is at a path that names another file outside.
pub fn a_script_finds_the_files_of_a_process_in_a_container() {
    let sandbox = build(SERVER);
    sandbox.write("inside/p", "another file");
    let mut server = Command::new("unshare");
    server.args([
        "--mount",
        "sh",
        "-c",
        "mount -t tmpfs none inside && cp p inside && exec inside/p",
    ]);
    let mut server = server.current_dir(sandbox.path("")).stdout(Stdio::piped()).spawn().unwrap();
    BufReader::new(server.stdout.take().unwrap()).read_line(&mut String::new()).unwrap();
    let (pid, action) = (server.id().to_string(), r#"printf("got %d\n", $arg0); exit();"#);
    let script =
        sandbox.usdt(&["script", "-p", &pid, "a:*", "--action", action, "-o", "script.bt"]);
    let (written, predicate) = (sandbox.read("script.bt"), format!("/pid == {pid}/"));
    // Where the tests run in a container, the warning says that 0.17 cannot use the id. The path
    // still leads to this one process.
    if script.stderr.contains("outside this PID namespace") {
        sandbox.write("script.bt", written.replace(&predicate, ""));
    }
    let traced = sandbox.run("timeout 60 bpftrace script.bt");
    server.kill().and_then(|()| server.wait()).unwrap();
    script.exits(0);
    assert!(written.contains(&predicate));
    traced.says(&["got 7"]);
}
