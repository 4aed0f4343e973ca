//! usdt-gen, and the files that it wrote.

use usdt_gen::{Builder, Error, Location, ProviderFile, dtrace, header, write_if_changed};
use usdt_trace::Tracer;

use crate::{compile, fixture, trace};

mod generated {
    include!("generated/probes.rs");
}

/// Each is the start of an event, since the last argument of `structs` is an address.
const TYPED: [&str; 3] = [
    "old:numbers byte=255 negative=-2 wide=18446744073709551615 flag=true real=1.5",
    r#"old:text name="name" path="/path" body=b"\xff\x01" address=0x10"#,
    r#"old:structs one=131073 two=b"\x03\x00\x00\x00\x00\x00\x00\x00\x04\x00\x00\x00\x00\x00\x00\x00" three=0x"#,
];
const UNTYPED: [&str; 2] = [r#"legacy:tick count=-3 label="old""#, "plain:pair 8 -9"];

#[track_caller]
fn assert_events(events: &[String], expected: &[&[&str]]) {
    let cut = |event: &String| match event.split_once("three=0x") {
        Some((start, _)) => format!("{start}three=0x"),
        None => event.clone(),
    };
    assert_eq!(Vec::from_iter(events.iter().map(cut)), expected.concat());
}

#[test]
fn a_generated_module_still_fires() {
    use generated::{old, types};
    let events = usdt_trace::capture(|| {
        old::numbers(255, -2, u64::MAX, true, 1.5);
        if old::text_enabled() {
            old::text(c"name", "/path", b"\xff\x01", std::ptr::without_provenance(0x10));
        }
        let (one, two) = (types::small { a: 1, b: 2 }, types::pair { x: 3, y: 4 });
        old::structs(one, two, types::big { words: [5, 6, 7] });
    });
    assert_events(&Vec::from_iter(events.iter().map(ToString::to_string)), &[&TYPED]);
}

#[test]
fn generated_headers_still_fire() {
    let folder = tempfile::tempdir().unwrap();
    let program = compile("generated/fire.c", &["-O2"], folder.path());
    assert_events(&trace(&Tracer::new(), &program), &[&TYPED, &UNTYPED]);
}

/// The first header in a file supplies the private macros for all, so both orders matter.
#[test]
fn generated_headers_work_before_and_after_those_of_today() {
    let folder = tempfile::tempdir().unwrap();
    let path = |name| folder.path().join(name);
    let provider = "typedef struct couple { long x, y; } couple;
        provider fresh { probe typed(short id, couple both, string name); };";
    write_if_changed(&path("fresh.d"), provider).unwrap();
    write_if_changed(&path("stand_in.d"), "provider stand { probe in(int id); };").unwrap();
    let flags = ["-h".into(), "-s".into(), path("stand_in.d"), "-o".into(), path("stand_in.h")];
    dtrace::run(flags.map(Into::into), "").unwrap();
    let today = [
        header(),
        ProviderFile::read(&path("fresh.d"), &[]).unwrap().c().unwrap(),
        std::fs::read_to_string(path("stand_in.h")).unwrap(),
        "#define FIRE_OTHERS couple both = { 0, 0 }; FRESH_TYPED(-1, both, \"new\"); STAND_IN(2)\n"
            .into(),
    ];
    write_if_changed(&path("today.h"), today.concat()).unwrap();
    let typed = format!(r#"fresh:typed id=-1 both=b"{}" name="new""#, r"\x00".repeat(16));
    for place in ["FIRST", "LAST"] {
        let define = format!("-D{place}={:?}", path("today.h"));
        let program = compile("generated/fire.c", &["-Wall", "-Werror", &define], folder.path());
        let events = trace(&Tracer::new(), &program);
        assert_events(&events, &[&TYPED, &UNTYPED, &[&typed, "stand:in id=2"]]);
    }
}

#[test]
fn a_provider_is_read_and_a_bad_one_is_located() {
    let file = ProviderFile::read(&fixture("generated/probes.d"), &[]).unwrap();
    assert_eq!(file.probes().next(), Some(("old", "numbers")));
    assert!(file.rust().unwrap().contains("pub fn text_enabled() -> bool"));
    assert!(dtrace::USAGE.contains("-h"));
    let _: Builder = Builder::new("probes.d").c_source("a.c").include("include").define("A=1");

    let folder = tempfile::tempdir().unwrap();
    let path = folder.path().join("bad.d");
    write_if_changed(&path, "\nnonsense;").unwrap();
    let error = ProviderFile::read(&path, &[]).unwrap_err();
    let Error::Provider { at: Location { file, line, column, text }, message: _ } = error else {
        panic!("{error}")
    };
    assert_eq!((file.ends_with("bad.d"), line, column, &*text), (true, 2, 1, "nonsense;"));
}
