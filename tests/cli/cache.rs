//! Verdicts from the cache: shown as such, and never stale.

use crate::sandbox::{NATIVE, Run, Sandbox, USDT};

/// A case whose value comes from a header and an archive, with a cache of its own.
fn with_a_case() -> Sandbox {
    let sandbox = Sandbox::new();
    let flags = format!("flags: -I{0}/later -I{0}/include -L{0} -lsum", sandbox.path("").display());
    let source = format!(
        "//@ {flags}\n//@ expect: a:b 111\n#include \"n.h\"\n#include <sub/c.inc>\n#include \"usdt.h\"\nint linked(void);\nint main(void) {{ USDT(a, b, N + linked() + C); }}\n"
    );
    let matrix = format!(
        "[compilers.mine]\nfamily = 'gcc'\nprograms.{NATIVE} = './cc'\n[tracers.builtin]\n[profiles.quick]\narchitectures = ['{NATIVE}']\nopts = [2]\n"
    );
    sandbox
        .write("case.c", source)
        .write("include/n.h", "#define N 1")
        .write("include/sub/c.inc", "#ifndef C\n#define C 100\n#endif")
        .write("matrix.toml", matrix);
    set_archive(&sandbox, 10);
    sandbox.run("ln -s /usr/bin/gcc-12 cc").exits(0);
    sandbox
}

fn set_archive(sandbox: &Sandbox, value: u32) {
    sandbox
        .write("sum/sum.c", format!("int linked(void) {{ return {value}; }}"))
        .run("gcc-12 -c sum/sum.c")
        .exits(0);
    sandbox.run("ar rcsD libsum.a sum.o").exits(0);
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

    let changes: [&dyn Fn(u32); 6] = [
        &|more| {
            sandbox.write(&format!("version{more}.h"), format!("#define N {}", 1 + more));
            sandbox.run(&format!("ln -sf ../version{more}.h include/n.h")).exits(0);
        },
        &|more| _ = sandbox.write("include/n.h", format!("#define N {}", 1 + more)),
        &|more| set_archive(&sandbox, 10 + more),
        // A folder that is searched first did not exist.
        &|more| match more {
            0 => std::fs::remove_dir_all(sandbox.path("later")).unwrap(),
            _ => _ = sandbox.write("later/sub/c.inc", "#define C 101"),
        },
        // A shared library is preferred to the archive.
        &|more| match more {
            0 => std::fs::remove_file(sandbox.path("libsum.so")).unwrap(),
            _ => {
                sandbox.write("sum/shared.c", "int linked(void) { return 11; }");
                sandbox.run("gcc-12 -shared -fPIC sum/shared.c -o libsum.so").exits(0);
            }
        },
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
fn nothing_is_cached_behind_a_wrapper() {
    let sandbox = with_a_case();
    assert_eq!([verdict(&sandbox, &[]), verdict(&sandbox, &[])], ["pass", "pass, cached"]);
    sandbox.run("rm cc").exits(0);
    sandbox.script("cc", "#!/bin/sh\nexec gcc-12 -DC=$(cat \"${0%/*}/value\") \"$@\"\n");
    assert_eq!([verdict(sandbox.write("value", "100"), &[]), verdict(&sandbox, &[])], ["pass"; 2]);
    assert_eq!(verdict(sandbox.write("value", "101"), &[]), "fail");

    let sandbox = with_a_case();
    let tracer = "[tracers.mine]\nfamily = 'gdb'\nprogram = './wrapper'\n";
    sandbox
        .write("matrix.toml", sandbox.read("matrix.toml") + tracer)
        .script("wrapper", "#!/bin/sh\nexec gdb \"$@\"\n");
    let again = || verdict(&sandbox, &["--tracer", "mine"]);
    assert_eq!([again(), again()], ["pass"; 2]);
}

#[test]
fn a_program_that_reads_a_file_is_run_each_time() {
    let sandbox = with_a_case();
    let body = format!("USDT(a, b, access({:?}, F_OK));", sandbox.path("flag"));
    sandbox.case("case.c", &["expect: a:b -1"], &body);
    assert_eq!(verdict(&sandbox, &[]), "pass");
    assert_eq!(verdict(sandbox.write("flag", ""), &[]), "fail");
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
