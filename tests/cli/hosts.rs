//! Hosts that are not Debian 12: other compilers, no apt, and tools that come in a bundle.

use std::os::unix::fs::symlink;

use crate::sandbox::{FOREIGN, NATIVE, ONE_CELL, Run, Sandbox, USDT};

const GDB: [&str; 5] = ["case.c", "--tracer", "gdb-16", "--profile", "ci"];

/// A case, and a `PATH` with every program of this machine but those whose names start with `hidden`.
fn host_without(hidden: &[&str]) -> Sandbox {
    let sandbox = Sandbox::new();
    sandbox.case("case.c", &["expect: demo:one 7"], "USDT(demo, one, 7);");
    std::fs::create_dir(sandbox.path("bin")).unwrap();
    for program in std::fs::read_dir("/usr/bin").unwrap().flatten() {
        let name = program.file_name().to_string_lossy().into_owned();
        if !hidden.iter().any(|start| name.starts_with(start)) {
            symlink(program.path(), sandbox.path("bin").join(name)).unwrap();
        }
    }
    sandbox
}

/// Runs `usdt` there, with a cache that starts empty.
fn usdt(sandbox: &Sandbox, arguments: &[&[&str]]) -> Run {
    let command = sandbox.command(USDT, &arguments.concat());
    Run::of(&command.env("PATH", sandbox.path("bin")).env("USDT_CACHE", sandbox.path("cache")))
}

#[test]
fn a_bundle_serves_where_there_is_no_apt_unless_it_is_damaged() {
    let sandbox = host_without(&["apt", "mmdebstrap"]);
    let advice = usdt(&sandbox, &[&["doctor"], &GDB, &ONE_CELL]).says(&["--import FILE"]);
    assert!(!advice.stdout.contains("apt"), "{}", advice.stdout);

    sandbox.usdt(&[&["setup", "--export", "whole"][..], &GDB, &ONE_CELL].concat()).exits(0);
    let import = |name| usdt(&sandbox, &[&["setup", "--import", name], &GDB, &ONE_CELL]);
    let mut bytes = std::fs::read(sandbox.path("whole")).unwrap();
    sandbox.write("short", &bytes[..bytes.len() / 2]).write("text", "hello\n");
    let program = bytes.windows(4).position(|start| start == b"\x7fELF").unwrap();
    bytes[program + 9] ^= 1;
    sandbox.write("flipped", bytes);
    for (name, cause) in [("short", "cut short"), ("text", "not a bundle"), ("flipped", "digest")] {
        import(name).exits(2).says(&[cause, "nothing was added"]);
        let left = sandbox.path("cache").read_dir().unwrap().flatten();
        let left: Vec<_> = left.map(|entry| entry.file_name().into_string().unwrap()).collect();
        assert!(!left.iter().any(|name| name.contains("gdb") || name.contains("import")));
    }

    import("whole").exits(0);
    usdt(&sandbox, &[&["test"], &GDB, &ONE_CELL]).exits(0).says(&["1 passed"]);
}

#[test]
fn quick_uses_the_plain_compilers_where_its_own_are_absent() {
    let sandbox = host_without(&["gcc-12", "g++-12", "clang"]);
    symlink("/usr/bin/clang-19", sandbox.path("bin/clang")).unwrap();
    let matrix = "[compilers]\ngcc-12 = {}\nclang-19 = {}\n[profiles.quick]\nopts = [2]\n";
    sandbox.write("matrix.toml", matrix);
    let cells = ["test", "case.c", "--json", "--arch", NATIVE, "--tracer", "builtin"];
    let run = usdt(&sandbox, &[&cells])
        .exits(0)
        .says(&["using gcc in place of gcc-12", "using clang in place of clang-19"]);
    assert_eq!(run.column("compiler"), ["clang", "gcc"]);
    assert_eq!(run.column("verdict"), ["pass"; 2]);

    let asked = usdt(&sandbox, &[&cells, &["--compiler", "gcc-12"]]);
    assert_eq!(asked.column("verdict"), ["skip"], "a compiler that is asked for has no stand-in");
}

#[test]
fn an_installed_qemu_is_not_fetched() {
    let sandbox = host_without(&["qemu-system"]);
    let cell = ["case.c", "--arch", FOREIGN, "--compiler", "gcc-12", "--tracer", "gdb-16"];
    let doctor = || usdt(&sandbox, &[&["doctor"], &cell]).stdout;
    assert!(doctor().contains("qemu-system"), "{}", doctor());
    symlink("/usr/bin/true", sandbox.path(&format!("bin/qemu-system-{FOREIGN}"))).unwrap();
    assert!(!doctor().contains("qemu-system"), "{}", doctor());
}

#[test]
fn flags_do_for_a_profile() {
    let sandbox = Sandbox::new();
    sandbox.case("cases/a.c", &["expect: demo:one 7"], "USDT(demo, one, 7);");
    let run = sandbox.write("matrix.toml", "cases = ['cases']\n").test(&["--tracer", "builtin"]);
    assert_eq!(run.exits(0).column("verdict"), ["pass"]);
}

#[test]
fn a_program_that_is_too_new_for_the_guest_is_told_so() {
    let sandbox = Sandbox::new();
    sandbox.case("p.c", &[], "USDT(demo, one, 7);").run("usdt header -o usdt.h").exits(0);
    sandbox.run(&format!("{FOREIGN}-linux-gnu-gcc-12 -O2 p.c -o p")).exits(0);
    // The loader looks a version up by its name and its hash, so no library has this one.
    let version = regex::bytes::Regex::new(r"GLIBC_2\.34").unwrap();
    let program = std::fs::read(sandbox.path("p")).unwrap();
    sandbox.write("p", version.replace_all(&program, b"GLIBC_2.99"));
    sandbox.write("case.c", "//@ program: p\n//@ expect: demo:one 7\n");
    let cell = ["--arch", FOREIGN, "--compiler", "gcc-12", "--opt", "O2", "--tracer", "gdb-16"];
    sandbox
        .usdt(&[&["test", "case.c"][..], &cell].concat())
        .exits(1)
        .says(&["needs a newer C library than the guest's", "GLIBC_2.99"]);
}
