//! Verdicts from the cache: shown as such, and never stale.

use std::os::unix::fs::PermissionsExt;

use crate::sandbox::{NATIVE, Run, Sandbox, USDT};

/// A case whose value comes from a header, an archive and its compiler, with a cache of its own.
fn with_a_case() -> Sandbox {
    let sandbox = Sandbox::new();
    let flags = format!("flags: -I{0}/include -L{0} -lsum", sandbox.path("").display());
    let source = format!(
        "//@ {flags}\n//@ expect: a:b 111\n#include \"n.h\"\n#include \"usdt.h\"\nint linked(void);\nint main(void) {{ USDT(a, b, N + linked() + C); }}\n"
    );
    let matrix = format!(
        "[compilers.mine]\nfamily = 'gcc'\nprograms.{NATIVE} = './cc'\n[tracers.builtin]\n[profiles.quick]\narchitectures = ['{NATIVE}']\nopts = [2]\n"
    );
    sandbox
        .write("case.c", source)
        .write("include/n.h", "#define N 1")
        .write("matrix.toml", matrix);
    set_archive(&sandbox, 10);
    set_compiler(&sandbox, 100);
    sandbox
}

fn set_archive(sandbox: &Sandbox, value: u32) {
    sandbox
        .write("sum/sum.c", format!("int linked(void) {{ return {value}; }}"))
        .run("gcc-12 -c sum/sum.c")
        .exits(0);
    sandbox.run("ar rcsD libsum.a sum.o").exits(0);
}

fn set_compiler(sandbox: &Sandbox, value: u32) {
    // Through `cp`, as a file that this process had written could still be open in a child of it.
    sandbox
        .write("cc.new", format!("#!/bin/sh\nexec gcc-12 -DC={value} \"$@\"\n"))
        .run("cp cc.new cc")
        .exits(0);
    std::fs::set_permissions(sandbox.path("cc"), std::fs::Permissions::from_mode(0o755)).unwrap();
}

fn command(sandbox: &Sandbox, more: &[&str]) -> duct::Expression {
    sandbox
        .command(USDT, &[&["test", "case.c", "--json"], more].concat())
        .env("USDT_CACHE", sandbox.path("cache"))
}

/// The verdict, with whether it is cached.
fn verdict(sandbox: &Sandbox, more: &[&str]) -> String {
    let row = &Run::of(&command(sandbox, more)).rows()[0];
    format!(
        "{}{}",
        row["verdict"].as_str().unwrap(),
        if row["cached"] == true { ", cached" } else { "" }
    )
}

#[test]
fn a_verdict_is_reused_until_something_that_matters_changes() {
    let sandbox = with_a_case();
    assert_eq!(verdict(&sandbox, &[]), "pass");
    Run::of(&command(&sandbox, &["-v"])).exits(0).says(&["(cached)", "; 1 from the cache"]);
    assert_eq!(verdict(&sandbox, &["--no-cache"]), "pass");
    assert_eq!(
        verdict(sandbox.write("include/n.h", "#define N 1"), &[]),
        "pass, cached",
        "contents count, not times"
    );

    let changes: [&dyn Fn(u32); 5] = [
        &|more| {
            sandbox.write(&format!("version{more}.h"), format!("#define N {}", 1 + more));
            sandbox.run(&format!("ln -sf ../version{more}.h include/n.h")).exits(0);
        },
        &|more| _ = sandbox.write("include/n.h", format!("#define N {}", 1 + more)),
        &|more| set_archive(&sandbox, 10 + more),
        &|more| set_compiler(&sandbox, 100 + more),
        // A new header beside the case hides the other.
        &|more| match more {
            0 => std::fs::remove_file(sandbox.path("n.h")).unwrap(),
            _ => _ = sandbox.write("n.h", "#define N 2"),
        },
    ];
    for (index, change) in changes.into_iter().enumerate() {
        change(1);
        assert_eq!([verdict(&sandbox, &[]), verdict(&sandbox, &[])], ["fail"; 2], "change {index}");
        change(0);
        assert!(verdict(&sandbox, &[]).starts_with("pass"));
    }
}

#[test]
fn runs_that_overlap_or_are_cut_short_do_not_spoil_it() {
    let sandbox = with_a_case();
    let start = || command(&sandbox, &[]).stdout_null().stderr_null().start().unwrap();
    for milliseconds in [30, 100, 300] {
        let doomed = start();
        std::thread::sleep(std::time::Duration::from_millis(milliseconds));
        doomed.kill().unwrap();
    }
    for run in [start(), start(), start()] {
        run.wait().unwrap();
    }
    assert_eq!(verdict(&sandbox, &[]), "pass, cached");

    // As a crash of the whole machine could leave them.
    for entry in walkdir::WalkDir::new(sandbox.path("cache"))
        .into_iter()
        .flatten()
        .filter(|one| one.path().is_file())
    {
        let bytes = std::fs::read(entry.path()).unwrap();
        std::fs::write(entry.path(), &bytes[..bytes.len().saturating_sub(9)]).unwrap();
    }
    assert_eq!([verdict(&sandbox, &[]), verdict(&sandbox, &[])], ["pass", "pass, cached"]);
}
