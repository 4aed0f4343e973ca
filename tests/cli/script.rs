//! `usdt script`, with what it writes run by real bpftrace.

use usdt_notes::Architecture;

use crate::sandbox::{NATIVE, Sandbox};

const PROGRAM: &str = r#"
use usdt_sys::{probe, probe_lazy};
fn main() {
    let (id, path, long) = (u64::MAX, String::from("/a\x1b"), "x".repeat(100));
    probe_lazy!(http, request, id, delta = -7_i16, path, note = c"GET");
    probe_lazy!(http, texts, long, path, path);
    probe_lazy!(http, c_texts, c"a", c"b", c"c", c"d", c"e", c"f");
    probe!(http, kinds, 'é', 1.5_f32, std::time::Duration::new(2, 5), 1_u128 << 64);
    probe!(http, many, 1, 2, 3, 4, 5, 6, 7, 8, 9);
    probe!(other, unasked);
}"#;

#[test]
fn each_bpftrace_prints_names_signs_and_strings() {
    let sandbox = Sandbox::new();
    sandbox.write("p.rs", PROGRAM).build_usdt_sys();
    sandbox.run("rustc --edition=2024 p.rs -L. --extern=usdt_sys -Cstrip=debuginfo").exits(0);
    let script = sandbox.run("usdt script p http:*").exits(0).stdout;
    // The harness puts in the path of its own copy of the program.
    let script = script
        .replace(&format!("usdt:\"{}\":\"http\":\"", sandbox.path("p").display()), "usdt:http:");
    let clauses = script.replace("\"\n{", " {");
    let clauses = clauses.lines().filter(|line| !line.is_empty() && !line.starts_with("//"));
    let many = if NATIVE == "x86_64" { "1 2 3 4 5 6 ? ? ?" } else { "1 2 3 4 5 6 7 8 ?" };
    let outputs = [
        r#"request id=18446744073709551615 delta=-7 path="/a\x1b" note="GET""#.to_owned(),
        format!(r#"texts long="{}"... path="/a\x1b" path="/a\x1b""#, "x".repeat(56)),
        r#"c_texts "a" "b" "c" "d" "e" "f""#.to_owned(),
        "kinds U+00E9 bits:0x3fc00000 2.000000005s 0x00000000000000010000000000000000".to_owned(),
        format!("many {many}"),
    ];
    let directives = clauses.map(|line| format!("//@ bpftrace: {line}\n"));
    let directives =
        directives.chain(outputs.iter().map(|line| format!("//@ output: * http:{line}\n")));
    sandbox.write("case.c", format!("//@ program: p\n{}", directives.collect::<String>()));
    let run = sandbox.test(&["case.c", "--tracer", "bpftrace-0.17", "--tracer", "bpftrace-0.23"]);
    assert_eq!(run.exits(0).column("verdict"), ["pass"; 2]);
}

#[test]
fn odd_names_and_paths_stay_text() {
    let (sandbox, path) = (Sandbox::new(), r#"it's "a" $1 {é}, x"#);
    let probes = [("a b", "100%s", "-4@$-1"), ("a", "x\n}", ""), ("a", "wide", "16@%rax")];
    sandbox.write(path, Architecture::X86_64.probed_program(&probes));
    let run = sandbox
        .usdt(&["script", path])
        .exits(0)
        .says(&["a:wide is left out", "cannot spell its name"]);
    let code: Vec<_> =
        run.stdout.lines().filter(|line| !line.is_empty() && !line.starts_with("//")).collect();
    let point =
        format!("usdt:\"{}\":\"a b\":\"100%s\"", sandbox.path(r#"it's \"a\" $1 {é}, x"#).display());
    assert_eq!(code, [&point, "{", "\tprintf(\"%d a b:100<25>s %ld\\n\", pid, arg0);", "}"]);

    sandbox
        .write("a*", Architecture::X86_64.probed_program(&probes))
        .run("usdt script a*")
        .exits(2)
        .says(&["use a link"]);
    sandbox.usdt(&["script", path, "absent"]).exits(2).says(&["no probe matches"]);
    sandbox.usdt(&["script", path, "wide"]).exits(1).says(&["`usdt trace` can"]);
}
