//! The same questions about `programs/requests.c`, put to `usdt trace` and to real bpftrace.

use serde_json::{Value, json};

use crate::sandbox::{NATIVE, Run, Sandbox};
use crate::script::{assert_scripts_print, write_script_case};

const PROVIDER: &str = "provider http {
    probe request__start(uint64_t id, str path);
    probe request__done(uint64_t id, int status, const char *method, long delta);
};
provider job { probe start(int id); probe done(uint64_t id); };";

fn workload() -> Sandbox {
    let sandbox = Sandbox::new();
    sandbox.write("p.c", include_str!("programs/requests.c")).write("http.d", PROVIDER);
    sandbox.run("gcc-12 -O2 p.c -o p").exits(0);
    sandbox
}

fn trace(sandbox: &Sandbox, flags: &str) -> Run {
    let words = shlex::split(&format!("trace --provider http.d {flags} ./p")).unwrap();
    sandbox.usdt(&Vec::from_iter(words.iter().map(String::as_str)))
}

/// A question, the key and count of each group from the first to the last, and what bpftrace prints.
type Example = (&'static str, fn() -> Value, &'static [&'static str]);

const LATENCY: &str = "--latency request-start request-done";

#[rustfmt::skip]
const EXAMPLES: &[Example] = &[
    ("-e job --count", || json!([[[], 3], [[], 2]]), &["@job_done: 2", "@job_start: 3"]),
    ("--by path", || json!([[["/a"], 5], [["/ab"], 3], [["/abc"], 2]]),
        &["@all: 10", "@http_request__start[/abc]: 2", "@http_request__start[/ab]: 3", "@http_request__start[/a]: 5"]),
    ("--where 'status >= 500 && method == \"GET\"' --by status,method", || json!([[[500, "GET"], 3]]),
        &["@all: 3", "@http_request__done[500, GET]: 3"]),
    ("--where 'path != \"/ab\" && !(id < 3 || 9 < id)' --count", || json!([[[], 4]]), &["@http_request__start: 4"]),
    // A negative number is below any unsigned one, and no unsigned one is below 0.
    ("--where 'delta < id && id > -1 && delta <= -1 && delta < 5000000000' --count", || json!([[[], 2]]), &["@http_request__done: 2"]),
    ("--hist delta", || json!([[[], 10]]),
        &["@http_request__done_delta:", r"/^\(\.\.\., 0\) +2 /", r"/^\[0\] +1 /", r"/^\[1\] +1 /", r"/^\[2, 4\) +2 /", r"/^\[4, 8\) +4 /"]),
    ("LATENCY --where 'path == \"/abc\"' --by path,status --count", || json!([[["/abc", 200], 1], [["/abc", 500], 1]]),
        &["@all: 2", r"/^@latency_ns\[.abc, .00\]: .*count( =)? 1, .*average( =)? ([7-9]\d{7}|\d{9,}),/", "/^@latency_ns.*count( =)? 1,/", r"/^@latency_ns_max\[.abc, .00\]: \d{8}/", "@latency_ns_max*"]),
    ("LATENCY --where 'status == 200' --count", || json!([[[], 5]]), &["/^@latency_ns: .*count( =)? 5,/", r"/^@latency_ns_max: ([7-9]\d{7}|\d{9,})$/"]),
    ("--latency job:start job:done --key id --count", || json!([[[], 2]]), &["/^@latency_ns: .*count( =)? 2,/", "@latency_ns_max: *"]),
    ("--latency request-start request-start --by path --count", || json!([[["/a"], 5], [["/ab"], 3], [["/abc"], 1]]),
        &["@all: 9", "...", r"/^@latency_ns\[.a\]: .*count( =)? 5,/", "...", r"/^@latency_ns_max\[.abc\]: \d{8}/"]),
    ("--latency job:start job:done", || json!([[[], 1]]), &["@latency_ns:", r"/\) +1 \|@/"]),
];

#[test]
fn trace_gives_the_known_answers() {
    let sandbox = workload();
    for (flags, expected, _) in EXAMPLES {
        let rows = trace(&sandbox, &format!("--json {}", flags.replace("LATENCY", LATENCY)))
            .exits(0)
            .rows();
        let mut found = Vec::from_iter(rows.iter().map(|row| json!([row["key"], row["count"]])));
        if flags.contains("LATENCY") {
            assert!(rows.iter().all(|row| row["max"].as_u64() >= Some(70_000_000)), "{rows:?}");
        }
        if rows.iter().all(|row| row["max"].is_number()) {
            assert!(rows.is_sorted_by_key(|row| std::cmp::Reverse(row["max"].as_i64())));
            found.sort_by_key(Value::to_string);
        }
        assert_eq!(json!(found), expected(), "{flags}");
    }
}

#[test]
fn and_so_does_each_bpftrace() {
    let sandbox = workload();
    let time = r#"/^\d+\.\d{9} \d+ http:request__start id=6 path=".ab"$/"#;
    let others: [(_, &[_]); 5] = [
        (
            "-e big --hist arg0",
            &[
                "@big_value_arg0:",
                r"/^\[2G, 4G\) +1 /",
                "@big_value_arg0_times_4G:",
                r"/^\[256, 512\) +1 /",
            ],
        ),
        ("-e request-start --where 'id == 6' --time", &[time]),
        (
            "-e request-start --where 'id == 9' --limit 3",
            &[r#"* http:request__start id=9 path="/ab"..."#],
        ),
        (
            "--where 'id == 2' --limit 3 -e request-done",
            &[r#"* http:request__done id=2 status=200 method="GET" delta=-1"#],
        ),
        (
            r#"--where 'id > 9' --action '$n = $id + 1; printf("$x %s %d\n", $path, $n);'"#,
            &["$x /abc 11"],
        ),
    ];
    let all = EXAMPLES.iter().map(|&(flags, _, lines)| (flags, lines)).chain(others);
    for (index, (flags, lines)) in all.enumerate() {
        let flags = format!("--provider http.d {}", flags.replace("LATENCY", LATENCY));
        write_script_case(&sandbox, &index.to_string(), "p", &flags, lines);
    }
    assert_scripts_print(&sandbox, NATIVE, true);
}

#[test]
fn counts_and_histograms_are_drawn_and_hits_have_times() {
    let sandbox = workload();
    let counts = trace(&sandbox, "--by method").exits(0).stdout;
    assert_eq!(
        counts,
        "COUNT  PROBE\n    7  http:request__done method=\"GET\"\n    3  http:request__done method=\"GETS\"\n"
    );
    let bar = |length| "#".repeat(length);
    let expected = format!(
        "http:request__done, delta: count 10, min -2, mean 2, max 7\n  below 0  2  {}\n  0        1  {}\n  1        1  {}\n  [2, 4)   2  {}\n  [4, 8)   4  {}\n",
        bar(20),
        bar(10),
        bar(10),
        bar(20),
        bar(40)
    );
    assert_eq!(trace(&sandbox, "--hist delta").exits(0).stdout, expected);
    trace(&sandbox, "--latency job:start job:done")
        .says(&["for want of --key: 2", "includes the tracer's own"]);

    trace(&sandbox, "--latency job:start job:done --key id").says(&["when tracing did: 1"]);
    trace(&sandbox, "--where 'path == \"/abc\"' --limit 1 --count").says(&[" 2  http"]);

    let lines = trace(&sandbox, "-e http --where 'id == 9' --time").exits(0).stdout;
    let times = Vec::from_iter(
        lines.lines().map(|line| line.split(' ').next().unwrap().parse::<f64>().unwrap()),
    );
    assert!(times.len() == 2 && times[1] - times[0] >= 0.07, "{lines}");
    let run =
        sandbox.run("usdt trace -e request-start --string 1:2 --where arg0==6 --json ./p").exits(0);
    assert_eq!(run.rows()[0]["args"], json!([6, "/ab", 3]));
}

#[test]
fn a_mistake_is_an_error_with_a_suggestion_on_both_engines() {
    let sandbox = workload();
    sandbox.write("kept", "an earlier trace");
    for (flags, message) in [
        (
            "--where 'stats > 1'",
            "no argument `stats` in big:value, http:request__done, http:request__start, job:done, job:start; did you mean `status`?",
        ),
        ("--by pth", "did you mean `path`?"),
        (
            "--where 'path == 5'",
            "`path` is a string, and cannot be compared with a number; put a string in quotes",
        ),
        (
            "--where 'status == \"500\"'",
            "`status` is a number, and cannot be compared with a string",
        ),
        ("--hist method", "`--by method` counts its values"),
        ("--where 'status > 1 && path == \"/\"'", "no one probe has all"),
        ("--latency job:strat job:done", "no probe matches `job:strat`; did you mean `job:start`?"),
        (
            "--latency request-start request-done --key status",
            "no argument `status` in http:request__start",
        ),
        ("--where 'id = 1'", "expected `==`"),
    ] {
        trace(&sandbox, flags).exits(2).says(&[message]);
        let words = shlex::split(&format!("script p --provider http.d {flags}")).unwrap();
        sandbox.usdt(&Vec::from_iter(words.iter().map(String::as_str))).exits(2).says(&[message]);
    }
    trace(&sandbox, "--by pth -o kept").exits(2);
    assert_eq!(sandbox.read("kept"), "an earlier trace");
    sandbox
        .run("usdt trace --by id ./p")
        .exits(2)
        .says(&["use arg0, arg1, arg2, arg3, or give names with `--provider`"]);
}

#[test]
fn a_flag_that_matches_nothing_is_named() {
    let sandbox = workload();
    sandbox.write("other.d", "provider htp { probe request__start(int id); };");
    let flags = "-e job -e request-dnoe --string 7 --provider other.d";
    for line in [format!("usdt trace {flags} ./p"), format!("usdt script p {flags}")] {
        sandbox.run(&line).exits(0).says(&[
            "matches `request-dnoe`; did you mean",
            "`--string arg7` fits no",
            "for `htp`",
        ]);
    }
}

#[test]
fn a_timeline_has_spans_with_the_arguments_of_both_ends() {
    let sandbox = workload();
    let entries = |flags: &str, kind: &str| {
        trace(&sandbox, &format!("--timeline t.json {flags}")).exits(0);
        let whole: Value = serde_json::from_str(&sandbox.read("t.json")).unwrap();
        Vec::from_iter(
            whole["traceEvents"]
                .as_array()
                .unwrap()
                .iter()
                .filter(|one| one["ph"] == kind)
                .cloned(),
        )
    };
    let spans = entries(&format!("{LATENCY} -e job:done"), "X");
    let arguments =
        json!({ "id": 10, "path": "/abc", "id'": 10, "status": 200, "method": "GET", "delta": 7 });
    assert_eq!((spans.len(), &spans[9]["args"]), (10, &arguments));
    assert!(spans[9]["dur"].as_f64() >= Some(70_000.0) && spans[9]["tid"] == spans[9]["pid"]);
    assert_eq!(entries(&format!("{LATENCY} -e job:done"), "i").len(), 2);
    let keyed = "--latency job:start job:done --key id";
    assert_eq!(["b", "e", "i"].map(|kind| entries(keyed, kind).len()), [2, 2, 1]);
    assert_eq!(entries("-e job", "M")[1]["args"]["name"], "p");
    assert!(entries("-e absent", "i").is_empty());
}
