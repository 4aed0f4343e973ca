//! Keeps the modules of every crate free of circles.
//!
//! - At every level, sibling modules, each with all that is under it, do not depend on each other in
//!   a circle. A path in code counts as a `use` does, and a re-export leads to the item's definition.
//! - A module may use what its parents define.
//! - Nothing imports through `lib.rs` or `main.rs`, which only name what is public.
//! - Nothing but the root needs `released.rs`.
//! - Tests, links in documentation and the bodies of exported macros do not count.

mod modules;
mod rules;

use std::path::Path;

use modules::Modules;

#[test]
fn no_crate_of_the_workspace_has_a_circle() {
    let cargo = duct::cmd!(env!("CARGO"), "metadata", "--no-deps", "--format-version=1");
    let metadata: serde_json::Value = serde_json::from_str(&cargo.read().unwrap()).unwrap();
    let list = |value: &serde_json::Value| value.as_array().unwrap().clone();
    let targets = list(&metadata["packages"]).into_iter().flat_map(|one| list(&one["targets"]));
    let (mut crates, mut report) = (0, String::new());
    for target in targets {
        if ["lib", "bin", "proc-macro"].iter().any(|kind| target["kind"][0] == *kind) {
            let root = target["src_path"].as_str().unwrap();
            for fault in rules::faults(&Modules::read(Path::new(root))) {
                report += &format!("{root}: {fault}\n");
            }
            crates += 1;
        }
    }
    assert!(crates >= 6, "only {crates} crates were found");
    assert!(report.is_empty(), "\n{report}");
}

/// The faults of a crate that has these files. The first is its root.
fn faults_of(files: &[(&str, &str)]) -> Vec<String> {
    let folder = tempfile::tempdir().unwrap();
    for (name, text) in files {
        let path = folder.path().join(name);
        std::fs::create_dir_all(path.parent().unwrap()).unwrap();
        std::fs::write(path, text).unwrap();
    }
    rules::faults(&Modules::read(&folder.path().join(files[0].0)))
}

#[test]
fn a_circle_is_printed_with_the_cause_of_each_step() {
    let faults = faults_of(&[
        ("lib.rs", "mod a; mod b; mod c;"),
        ("a/mod.rs", "mod inner; pub struct A;"),
        ("a/inner.rs", "use crate::b::{self, B};"),
        ("b.rs", "pub struct B(super::c::C);"),
        ("c.rs", "pub struct C; fn show() { println!(\"{:?}\", crate::a::A); }"),
    ]);
    let circle = "there is a circle: a -> b -> c -> a
    a::inner names crate::b
    b names super::c::C
    c names crate::a::A";
    assert_eq!(faults, [circle]);
}

#[test]
fn a_circle_is_found_below_the_top_and_behind_any_kind_of_import() {
    for (reexport, import) in [
        ("pub use a::A;", "use super::A;"),
        ("use a::A as Other;", "fn f() { use super::Other; }"),
        ("pub use a::*;", "use crate::outer; type T = outer::A;"),
        ("use a::A;", "use super::*; type T = A;"),
        ("", "macro_rules! private { () => { $crate::outer::a::A } }"),
    ] {
        let text = format!(
            "mod outer {{ {reexport}
                mod a {{ pub struct A(super::b::B); }}
                mod b {{ {import} pub struct B; }} }}"
        );
        let faults = faults_of(&[("lib.rs", &text)]);
        let circle = "there is a circle: outer::a -> outer::b -> outer::a\n";
        assert!(faults.len() == 1 && faults[0].starts_with(circle), "{import}: {faults:?}");
    }
}

#[test]
fn the_root_and_the_released_names_are_not_for_other_modules() {
    let text =
        "pub use a::A; fn helper() {} mod a { pub struct A; } mod released { pub struct Old; }
        mod b { use crate::{A, released::Old}; fn f() { crate::helper() } }";
    let expected = [
        "b names crate::A, which goes through the crate's root",
        "b names crate::helper, which goes through the crate's root",
        "b names crate::released::Old, which only the crate's root may need",
    ];
    assert_eq!(faults_of(&[("main.rs", text)]), expected);
}

#[test]
fn parents_tests_links_and_exported_macros_make_no_circle() {
    let text = "mod high { pub trait Table {} pub struct High(crate::low::Low, child::Child);
            mod child { pub struct Child; impl super::Table for Child {} } }
        mod low {
            /// See [`crate::high::High`].
            pub struct Low;
            #[macro_export] macro_rules! public { () => { $crate::high::High } }
            #[cfg(test)] mod tests { use crate::high::High; } }";
    assert_eq!(faults_of(&[("lib.rs", text)]), [""; 0]);
}
