//! Proof that the harness can fail, in each way and at the right stage.

use std::path::Path;

use crate::sandbox::{FOREIGN, ONE_CELL, Run, Sandbox, USDT};

const FIRE_7: &str = "USDT(demo, one, 7);";

#[track_caller]
fn fails(directives: &[&str], body: &str, stage: &str, parts: &[&str]) {
    let run =
        Sandbox::new().case("case.c", directives, body).test(&["case.c"]).exits(1).says(parts);
    assert_eq!(run.column("verdict"), ["fail"]);
    assert_eq!(run.rows()[0]["failure"]["stage"], stage);
}

#[test]
fn a_wrong_value() {
    fails(&["expect: demo:one 8"], FIRE_7, "events", &["wrong value in arg0", "found: demo:one 7"]);
}

#[test]
fn a_wrong_value_of_each_kind_spoils_only_its_own_cell() {
    let body = r#"char s[] = "GET"; short a[] = {1, 2}; USDT(demo, all, ~0UL, -1L, s, a, (short)0x0201, (char *)0);"#;
    let right = ["18446744073709551615", "-1", "\"GET\"", "&{i16 1 2}", "{u8 1 2}", "0"];
    let wrong = [
        (0, "-1"),
        (1, "0xffffffffffffffff"),
        (2, "\"GE\""),
        (2, "b\"GEX\""),
        (3, "&{i16 1 3}"),
        (4, "{u8 2 1}"),
        (5, "\"\""),
    ];
    let sandbox = Sandbox::new();
    for (number, (index, value)) in wrong.into_iter().enumerate() {
        let mut values = right;
        values[index] = value;
        sandbox.case(
            &format!("cases/{number}.c"),
            &[&format!("expect: demo:all {}", values.join(" "))],
            body,
        );
    }
    sandbox.case("cases/right.c", &[&format!("expect: demo:all {}", right.join(" "))], body);
    let rows = sandbox.test(&["cases"]).exits(1).rows();
    assert_eq!(rows[wrong.len()]["verdict"], "pass");
    for (row, (index, _)) in rows.iter().zip(wrong) {
        assert!(
            row["failure"]["message"]
                .as_str()
                .unwrap()
                .starts_with(&format!("wrong value in arg{index}")),
            "{row}"
        );
    }
}

#[test]
fn a_missing_event() {
    fails(
        &["expect: demo:one 7", "expect: demo:one 7"],
        FIRE_7,
        "events",
        &["missing event", "case.c:2"],
    );
}

#[test]
fn an_extra_event() {
    fails(&["expect: demo:one 7"], &FIRE_7.repeat(2), "events", &["extra event"]);
}

#[test]
fn an_extra_event_of_a_probe_that_the_case_never_names() {
    fails(
        &["expect: demo:one 7"],
        "USDT(other, two); USDT(demo, one, 7);",
        "events",
        &["found: other:two"],
    );
}

#[test]
fn events_out_of_order() {
    fails(
        &["expect: demo:b", "expect: demo:a"],
        "USDT(demo, a); USDT(demo, b);",
        "events",
        &["another probe"],
    );
}

#[test]
fn a_wrong_note() {
    fails(
        &["note: demo:one 8@*", "expect: demo:one 7"],
        FIRE_7,
        "note",
        &["wrong note", "demo:one -4@"],
    );
    fails(
        &["note: demo:one -4@*"],
        "USDT(demo, one, 7); USDT(demo, one, 7L);",
        "note",
        &["matches no `note:`"],
    );
    fails(&["expect: demo:absent"], FIRE_7, "note", &["has no probe demo:absent"]);
    fails(&["expect: demo:one"], FIRE_7, "note", &["as many arguments"]);
}

#[test]
fn what_a_tracer_cannot_tell_apart_does_not_pass() {
    fails(&["expect: demo:one \"\""], FIRE_7, "events", &["wrong value"]);
    fails(
        &["expect: demo:one 7"; 2],
        "USDT(demo, one, 7); USDT(demo, one, 7, 8);",
        "note",
        &["accounts for"],
    );
    fails(&["expect: demo:one {i32 7}"], "USDT(demo, one, 7L);", "note", &["of the sizes"]);
}

#[test]
fn thousands_of_events_arrive() {
    let (sandbox, directives) = (Sandbox::new(), ["expect: demo:one \"x\""; 4000]);
    sandbox.case(
        "case.c",
        &directives,
        r#"char s[] = "x"; for (int i = 0; i < 4000; i++) USDT(demo, one, s);"#,
    );
    sandbox.test(&["case.c", "--tracer", "bpftrace-0.23"]).exits(0);
}

#[test]
fn wrong_code() {
    fails(
        &["code: main nop; ret"],
        r#"USDT(demo, one); puts("work");"#,
        "note",
        &["wrong code in `main`", "puts"],
    );
    fails(&["code: absent ..."], FIRE_7, "note", &["no function `absent`"]);
}

#[test]
fn a_compile_error() {
    fails(&["expect: demo:one 7"], "USDT(demo, one, undeclared);", "build", &["undeclared"]);
}

#[test]
fn a_crash() {
    fails(
        &["expect: demo:one 7"],
        "USDT(demo, one, 7); *(volatile int *)0 = 0;",
        "run",
        &["SIGSEGV"],
    );
    let only_when_traced = "USDT(demo, one, 7); if (USDT_IS_ACTIVE(demo, one)) return 3;";
    fails(&["expect: demo:one 7"], only_when_traced, "trace", &["exited with status 3"]);
}

#[test]
fn a_hang() {
    let directives = ["expect: demo:one 7", "timeout: 2"];
    fails(&directives, "USDT(demo, one, 7); pause();", "run", &["timed out"]);
    fails(
        &directives,
        "USDT(demo, one, 7); if (USDT_IS_ACTIVE(demo, one)) pause();",
        "trace",
        &["timed out"],
    );
}

#[test]
fn a_case_with_no_expectation() {
    for directives in
        [&[][..], &["expect(clang): demo:one 7"], &["bpftrace: demo:one { }", "output: ..."]]
    {
        fails(directives, FIRE_7, "setup", &["no expectation"]);
    }
}

#[test]
fn wrong_output_of_a_clause_or_of_the_program() {
    let clause = r#"bpftrace: usdt:demo:one { printf("got %d\n", arg0); }"#;
    fails(&[clause, "output: got 8"], FIRE_7, "events", &["found: got 7"]);
    fails(&[clause, "output: got *"], &FIRE_7.repeat(2), "events", &["extra line"]);
    fails(&["untraced: a"], r#"puts("b");"#, "run", &["found: b"]);
    fails(
        &["traced: a", "expect: demo:one"],
        r#"USDT(demo, one); puts("b");"#,
        "trace",
        &["found: b"],
    );
}

#[test]
fn standard_error_is_never_output() {
    fails(&["untraced: a"], r#"fputs("a\n", stderr);"#, "run", &["no further line"]);
    // bpftrace warns of the signs, on standard error, and quotes the line.
    let clause =
        r#"bpftrace: demo:one { if ((int64)arg0 < (uint64)arg0) { printf("needle\n"); } }"#;
    fails(
        &[clause, "output: ...", "output: *needle*", "output: ..."],
        FIRE_7,
        "events",
        &["no further line"],
    );
}

#[test]
fn an_unexpected_pass() {
    let sandbox = Sandbox::new();
    sandbox.case(
        "case.c",
        &["expect: demo:one 7", "xfail(gcc): events -- a fault since mended"],
        FIRE_7,
    );
    let run = sandbox.test(&["case.c"]).exits(1).says(&["unexpected pass", "case.c:2"]);
    assert_eq!(run.column("verdict"), ["xpass"]);
}

#[test]
fn an_expected_failure_must_fail_in_the_way_described() {
    let sandbox = Sandbox::new();
    sandbox.case(
        "case.c",
        &["expect: demo:one 8", "xfail: events /demo:one 7/ -- off by one"],
        FIRE_7,
    );
    assert_eq!(
        sandbox.test(&["case.c"]).exits(0).says(&["off by one"]).column("verdict"),
        ["xfail"]
    );

    for xfail in ["xfail: attach -- another stage", "xfail: events /demo:one 6/ -- another symptom"]
    {
        fails(
            &["expect: demo:one 8", xfail],
            FIRE_7,
            "events",
            &["not what the `xfail:` at line 2 describes"],
        );
    }
}

#[test]
fn a_probe_that_the_tracer_refuses_spoils_only_its_own_cell() {
    let sandbox = Sandbox::new();
    sandbox.case("cases/a.c", &["expect: demo:one 7"], FIRE_7).case(
        "cases/c.c",
        &["expect: demo:one 7"],
        FIRE_7,
    );
    sandbox.case(
        "cases/b.c",
        &["expect: demo:one 7"],
        "struct { long a[3]; } wide = {{7}}; USDT(demo, one, wide);",
    );
    let run = sandbox.test(&["cases"]).exits(1);
    assert_eq!(run.column("verdict"), ["pass", "fail", "pass"]);
    assert_eq!(run.rows()[1]["failure"]["stage"], "attach");
}

#[test]
fn a_guest_fails_cells_as_the_host_does() {
    let sandbox = Sandbox::new();
    sandbox.case(
        "cases/crash.c",
        &["expect: demo:one 7"],
        "USDT(demo, one, 7); *(volatile int *)0 = 0;",
    );
    sandbox.case(
        "cases/hang.c",
        &["expect: demo:one 7", "timeout: 2"],
        "USDT(demo, one, 7); fork(); pause();",
    );
    sandbox.case("cases/right.c", &["expect: demo:one 7"], FIRE_7).case(
        "cases/wrong.c",
        &["expect: demo:one 8"],
        FIRE_7,
    );
    let run = sandbox.usdt(&[
        "test",
        "cases",
        "--json",
        "--arch",
        FOREIGN,
        "--compiler",
        "gcc-12",
        "--opt",
        "O2",
    ]);
    let run = run.exits(1).says(&["SIGSEGV", "timed out", "found: demo:one 7", "emulated guest"]);
    assert_eq!(run.column("verdict"), ["fail", "fail", "pass", "fail"]);
}

#[test]
fn a_failure_shows_all_that_is_needed_to_repeat_it() {
    let (sandbox, name) = (Sandbox::new(), "it's a $(case): é.c");
    sandbox.case(
        name,
        &["note: demo:one *", "expect: demo:one \"plain\""],
        r#"char s[] = "\033[2J"; USDT(demo, one, s);"#,
    );
    let run = sandbox
        .usdt(&[&["test", name, "--junit", "report.xml"][..], &ONE_CELL].concat())
        .exits(1)
        .says(&[
            "é.c:2",
            "//@ expect: demo:one \"plain\"",
            r#"found: demo:one "\x1b[2J""#,
            "notes: demo:one 8@",
            "compiler: gcc-12",
            "tracer: bpftrace v0.",
        ]);
    let field = |name| run.stdout.lines().find_map(|line| line.trim().strip_prefix(name)).unwrap();
    assert!(
        ["main", "build.log", "bpftrace.bt"]
            .iter()
            .all(|file| Path::new(field("folder: ")).join(file).exists())
    );

    let repeat = field("repeat: usdt ");
    Run::of(&sandbox.command("sh", &["-c", &format!("\"$0\" {repeat}"), USDT]))
        .exits(1)
        .says(&["0 passed, 1 failed"]);
    let junit = std::fs::read_to_string(sandbox.path("report.xml")).unwrap();
    assert!(junit.contains("failures=\"1\"") && junit.contains("wrong value"), "{junit}");
}
