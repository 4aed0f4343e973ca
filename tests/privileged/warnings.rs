//! What a tracer says on its own account is shown as such, and passes for nothing else.

use crate::sandbox::{Run, Sandbox};

/// Real bpftrace, after a warning that quotes the whole script on both streams, as later ones do.
const ECHOING: &str = r#"#!/bin/sh
for word; do
    case $word in *.bt) for fd in 1 2; do { echo "$word:1:1-2: WARNING: quoted"; cat "$word"; } >&$fd; done; sleep $DELAY ;; esac
done
exec bpftrace "$@"
"#;

fn test_under_echoing(sandbox: &Sandbox, delay: u32) -> Run {
    sandbox.script("echoing", &ECHOING.replace("$DELAY", &delay.to_string()));
    sandbox.write("matrix.toml", "[tracers.mine]\nfamily = 'bpftrace'\nprogram = './echoing'\n");
    sandbox.test(&["cases", "--tracer", "mine"])
}

pub fn an_echo_is_no_record_and_no_output() {
    let (sandbox, body) = (Sandbox::new(), "USDT(a, b, 1);");
    let never = "bpftrace: usdt:a:b /arg0 == 2/ { printf(\"needle\\n\"); }";
    sandbox
        .case("cases/1.c", &["expect: a:b 1"], body)
        .case("cases/2.c", &["expect: a:b 2"], body)
        .case("cases/3.c", &[never, "output: ...", "output: *needle*", "output: ..."], body);
    let run = test_under_echoing(&sandbox, 0).exits(1).says(&["warning: mine, in "]);
    assert_eq!(run.column("verdict"), ["pass", "fail", "fail"]);
    assert!(run.stdout.contains("quoted"), "{}", run.stdout);
}

pub fn a_run_that_stands_still_says_what_it_waits_for() {
    let sandbox = Sandbox::new();
    sandbox.case("cases/1.c", &["expect: a:b 1"], "USDT(a, b, 1);");
    test_under_echoing(&sandbox, 13)
        .exits(0)
        .says(&["waiting for bpftrace to attach, on the host"]);
}
