//! Whose fault a failure is.

use crate::sandbox::Sandbox;

const GATED: &str = "#define _SDT_HAS_SEMAPHORES 1\n#include <sys/sdt.h>\n\
    volatile unsigned short demo_one_semaphore __attribute__((section(\".probes\")));\n\
    int main(void) { if (demo_one_semaphore) STAP_PROBE(demo, one); }\n";

#[track_caller]
fn blames(sandbox: &Sandbox, culprit: &str, reason: &str) {
    let run = sandbox.test(&["case.c", "--tracer", "bpftrace-0.23"]).exits(1);
    assert_eq!(run.says(&[&format!("blame: the {culprit};"), reason]).column("blame"), [culprit]);
}

#[test]
fn the_note_if_the_value_is_not_where_it_says() {
    let source = "//@ expect: demo:one 7\n#include <sys/sdt.h>\n#ifdef __x86_64__\n#define SIX 4@$6\n#else\n#define SIX 4@6\n#endif\n\
        int main(void) { __asm__(STAP_PROBE_ASM(demo, one, SIX) ::); }\n";
    blames(Sandbox::new().write("case.c", source), "note", "demo:one 6");
}

#[test]
fn the_note_if_the_site_is_dead() {
    let source = "//@ linker: lld\n//@ flags: -ffunction-sections -Wl,--gc-sections\n//@ expect: demo:step\n\
        #include <sys/sdt.h>\nvoid unused(void) { STAP_PROBE(demo, step); }\nint main(void) { STAP_PROBE(demo, step); }\n";
    blames(Sandbox::new().write("case.c", source), "note", "where there is no code");
}

#[test]
fn the_link_if_the_semaphore_cannot_be_reached() {
    let sandbox = Sandbox::new();
    sandbox
        .write("case.c", format!("//@ expect: demo:one\n{GATED}"))
        .test(&["case.c", "--linker", "bfd"])
        .exits(0);
    blames(
        sandbox.write("case.c", format!("//@ linker: lld\n//@ expect: demo:one\n{GATED}")),
        "link",
        "shares a page",
    );
}

#[test]
fn the_tracer_if_the_note_is_right() {
    let body = "struct { long a, b; } pair = { 3, 4 }; USDT(demo, one, pair);";
    blames(
        Sandbox::new().case("case.c", &["expect: demo:one {i64 3 4}"], body),
        "tracer",
        "the note is right",
    );
}
