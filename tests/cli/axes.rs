//! The minor axes.

use serde_json::json;

use crate::sandbox::Sandbox;

/// It reports how it was linked: statically, with `main` in a library, and at a fixed address.
const SELF_AWARE: &str = r#"
//@ expect(link=dynamic): a:link 0 0
//@ expect(link=static): a:link 1 0
//@ expect(link=shared): a:link 0 1
//@ expect(pie=yes|link=shared): a:fixed 0
//@ expect(pie=no, !link=shared): a:fixed 1
#include <sys/auxv.h>
#include "usdt.h"
int main(void) {
    unsigned long here = (unsigned long)main, entry = getauxval(AT_ENTRY);
    USDT(a, link, !getauxval(AT_BASE), (here > entry ? here - entry : entry - here) > 1 << 24);
    USDT(a, fixed, here < 1UL << 32);
}"#;

#[test]
fn each_value_takes_effect_and_pairwise_needs_few_cells() {
    let sandbox = Sandbox::new();
    let axes = "--linker bfd --linker gold --linker lld --linker mold --pie yes --pie no \
        --link dynamic --link static --link shared --lto no --lto yes --tracer builtin --pairwise case.c";
    let rows =
        sandbox.write("case.c", SELF_AWARE).test(&Vec::from_iter(axes.split(' '))).exits(0).rows();
    assert!(
        (12..20).contains(&rows.len()) && rows.iter().all(|row| row["verdict"] == "pass"),
        "{rows:?}"
    );
    let has = |linker, link| {
        rows.iter().any(|row| row["setting"]["linker"] == linker && row["setting"]["link"] == link)
    };
    sandbox
        .test(&["case.c", "--lto", "yes", "--linker", "lld"])
        .exits(2)
        .says(&["lld cannot do gcc's LTO"]);
    assert!(has("gold", "static") && has("mold", "shared"));
}

#[test]
fn the_header_under_test_can_be_another() {
    let sandbox = Sandbox::new();
    let body = "volatile double d = 1; if (USDT_IS_ACTIVE(a, b)) USDT(a, b, d);";
    sandbox.case(
        "case.c",
        &["note: a:b 8@*", "note(header=sdt): a:b 8f@*", "expect: a:b 0x3ff0000000000000"],
        body,
    );
    sandbox.write("mine.h", "#include <sys/sdt.h>\n#define USDT_IS_ACTIVE(...) 1\n#define USDT(g, n, x) STAP_PROBE1(g, n, (long)x)\n");
    let line = "case.c --tracer builtin --header usdt --header sdt --header mine.h";
    let run = sandbox
        .test(&Vec::from_iter(line.split(' ')))
        .exits(1)
        .says(&["--header mine.h", "found: a:b 1"]);
    assert_eq!(run.column("verdict"), ["pass", "pass", "fail"]);
    assert_eq!(run.rows()[1]["setting"], json!({ "header": "sdt" }));
    sandbox.test(&["case.c", "--header", "absent.h"]).exits(2).says(&["absent.h is not a file"]);
    sandbox.test(&["case.c", "--linker", "lls"]).exits(2).says(&["lld"]);
}
