//! `usdt header`

use crate::sandbox::Sandbox;

#[test]
fn the_file_is_what_standard_output_gets_and_is_rewritten_only_to_change_it() {
    let sandbox = Sandbox::new();
    sandbox.write("usdt.h", "old").usdt(&["header", "-o", "usdt.h"]).exits(0);
    let printed = sandbox.usdt(&["header"]).exits(0).says(&["#define USDT(group, ...)"]).stdout;
    assert_eq!(std::fs::read_to_string(sandbox.path("usdt.h")).unwrap(), printed);

    let modified = || sandbox.path("usdt.h").metadata().unwrap().modified().unwrap();
    let before = modified();
    sandbox.usdt(&["header", "-o", "usdt.h"]).exits(0);
    assert_eq!(modified(), before);
}

#[test]
fn a_file_that_cannot_be_written_is_named() {
    Sandbox::new()
        .usdt(&["header", "-o", "absent/usdt.h"])
        .exits(2)
        .says(&["cannot write absent/usdt.h"]);
}
