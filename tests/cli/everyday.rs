//! Options, addresses, times and variants, as `usdt trace` and as real bpftrace show them.

use serde_json::json;

use crate::sandbox::{NATIVE, Sandbox};
use crate::script::{assert_scripts_print, write_script_case};

const PROGRAM: &str = r#"
use std::net::{IpAddr, Ipv4Addr, SocketAddr};
use std::time::{Duration, SystemTime, UNIX_EPOCH};
use usdt_sys::__private::Variant;

struct Method(&'static std::ffi::CStr);
impl usdt_sys::Arg for Method {
    type As<'a> = &'a Variant;
    fn as_arg(&self) -> &Variant { Variant::named(self.0) }
}

usdt_sys::provider! {
    mod http {
        fn done(method: Method, peer: Ipv4Addr, retry: Option<i32>, wait: Option<Duration>);
        fn open(ip: Option<IpAddr>, socket: SocketAddr, tag: [u8; 2]);
        fn clock(at: Option<SystemTime>, zone: Option<&str>);
        fn start(job: Option<u8>);
        fn end(job: Option<u8>);
    }
}

fn main() {
    http::done(Method(c"Get"), [10, 0, 0, 1].into(), None, Some(Duration::from_millis(1500)));
    http::done(Method(c"Get"), [10, 0, 0, 200].into(), Some(0), None);
    http::done(Method(c"Put"), [10, 0, 0, 200].into(), Some(-3), None);
    http::open("2001:db8::1".parse().ok(), "[::1]:443".parse().unwrap(), *b"ok");
    http::open(None, "10.0.0.1:80".parse().unwrap(), [0, 255]);
    http::clock(Some(UNIX_EPOCH + Duration::new(1_709_251_199, 5)), Some(""));
    http::clock(Some(UNIX_EPOCH - Duration::from_millis(250)), None);
    http::clock(None, Some("UTC"));
    // What earlier hits have left on the BPF stack must not get into a key.
    for job in (0..40).map(|round| [None, Some(0)][round % 2]) {
        http::start(job);
        http::end(job);
    }
}"#;

const PRINTED: &str = "-e done -e open -e clock";

/// The lines that both engines print. Where they differ, the two forms are in braces.
const LINES: [&str; 8] = [
    "done method=Get peer=10.0.0.1 retry=null wait=1.5{|00000000}s",
    "done method=Get peer=10.0.0.200 retry=0 wait=null",
    "done method=Put peer=10.0.0.200 retry=-3 wait=null",
    r#"open ip=2001:db8::1 socket=[::1]:443 tag={b|}"ok""#,
    r#"open ip=null socket=10.0.0.1:80 tag={b|}"\x00\xff""#,
    r#"clock at=2024-02-29T23:59:59.000000005Z zone="""#,
    "clock at=1969-12-31T23:59:59.750{|000000}Z zone=null",
    r#"clock at=null zone="UTC""#,
];

/// A question, the groups that `usdt trace` prints, and what bpftrace does.
#[rustfmt::skip]
const QUESTIONS: &[(&str, &[&str], &[&str])] = &[
    (r#"--where 'peer == "10.0.0.200" && retry != 0' --by method,peer"#,
        &["1  http:done method=Put peer=10.0.0.200"], &["@all: 1", "@http_done[Put, 10.0.0.200]: 1"]),
    (r#"--where 'retry == null || method == "Put"' --by retry"#,
        &["1  http:done retry=-3", "1  http:done retry=null"], &["@all: 2", r"/^@http_done\[(0, 0|1, -3)\]: 1/", r"/^@http_done\[(0, 0|1, -3)\]: 1/"]),
    ("--where 'retry <= 0 && !retry || wait > 1s' --count", &["2  http:done"], &["@http_done: 2"]),
    (r#"--where 'ip == "2001:DB8:0::1" || ip == null' --count"#, &["2  http:open"], &["@http_open: 2"]),
    ("-e end --by job", &["20  http:end job=0", "20  http:end job=null"], &["@all: 40", "@http_end[*, 0]: 20", "@http_end[*, 0]: 20"]),
    ("--hist retry --count", &["2   -3    -1    0  http:done"], &["/^@http_done_retry: .*count( =)? 2,/"]),
];

fn workload() -> Sandbox {
    let sandbox = Sandbox::new();
    sandbox.write("p.rs", PROGRAM).build_usdt_sys();
    sandbox.run("rustc --edition=2024 p.rs -L. --extern=usdt_sys -Cstrip=debuginfo").exits(0);
    sandbox
}

fn lines(form: &str) -> [String; 8] {
    let forms = regex::Regex::new(r"\{(?<trace>\w*)\|(?<script>\w*)\}").unwrap();
    LINES.map(|line| format!("http:{}", forms.replace_all(line, form)))
}

#[test]
fn both_engines_show_them_as_a_person_writes_them() {
    let sandbox = workload();
    let trace = |flags: &str| {
        let words = shlex::split(&format!("trace {flags} ./p")).unwrap();
        sandbox.usdt(&Vec::from_iter(words.iter().map(String::as_str)))
    };
    let printed = trace(PRINTED).exits(0).stdout;
    let events = printed.lines().map(|line| line.splitn(3, ' ').last().unwrap());
    assert_eq!(Vec::from_iter(events), lines("$trace"));
    let rows = trace("--json").exits(0).rows();
    assert_eq!(rows[2]["args"], json!(["Put", "10.0.0.200", -3, null]));
    assert_eq!(rows[4]["args"], json!([null, "10.0.0.1:80", { "bytes": "00ff" }]));
    assert_eq!(rows[6]["args"], json!(["1969-12-31T23:59:59.750Z", null]));

    let all = lines("$script").map(|line| format!("* {line}"));
    write_script_case(&sandbox, "all", "p", PRINTED, &all.each_ref().map(String::as_str));
    for (index, (flags, groups, in_bpftrace)) in QUESTIONS.iter().enumerate() {
        let table = trace(flags).exits(0).stdout;
        assert_eq!(Vec::from_iter(table.lines().skip(1).map(str::trim)), *groups, "{flags}");
        write_script_case(&sandbox, &index.to_string(), "p", flags, in_bpftrace);
    }
    let action = r#"--action 'printf("%d %d %s\n", $retry.0, $retry.1, $peer);'"#;
    let bound = ["0 0 10.0.0.1", "1 0 10.0.0.200", "1 -3 10.0.0.200"];
    write_script_case(&sandbox, "action", "p", action, &bound);
    let pairs = ["/^@latency_ns: .*count( =)? 40,/", "@latency_ns_max: *"];
    write_script_case(&sandbox, "pairs", "p", "--latency start end --key job --count", &pairs);
    assert_scripts_print(&sandbox, NATIVE, true);

    for (flags, message) in [
        (r#"--where 'socket == "10.0.0.1"'"#, r#"an address such as "10.0.0.1:80""#),
        (r#"--where 'peer > "10.0.0.1"'"#, "addresses have only `==` and `!=`"),
        ("--where 'peer == null'", "that is for an `Option` or text"),
        ("--where 'at > 5'", "a time can only be shown"),
    ] {
        trace(flags).exits(2).says(&[message]);
    }
}
