//! A build of a tracer that its maintainer names by path.

use crate::sandbox::{NATIVE, Run, Sandbox, USDT};

/// With all that a list of libraries could be split at.
const TREE: &str = "my libbpf: l'été";

/// A copy of the system's libbpf, laid out as in its source tree, that calls itself 9.9.
fn with_own_libbpf() -> Sandbox {
    let sandbox = Sandbox::new();
    for header in std::fs::read_dir("/usr/include/bpf").unwrap().flatten() {
        let name = format!("{TREE}/{}", header.file_name().display());
        sandbox.write(&name, std::fs::read(header.path()).unwrap());
    }
    let library = std::fs::read(format!("/usr/lib/{NATIVE}-linux-gnu/libbpf.so.1")).unwrap();
    let version = regex::bytes::Regex::new(r"v1\.\d\x00").unwrap();
    let matrix = format!(
        "[tracers.mine]\nfamily = 'libbpf'\nprogram = \"./{TREE}/libbpf.so\"\n\
         [profiles.quick]\narchitectures = ['{NATIVE}']\ncompilers = ['gcc-12']\nopts = [2]\n"
    );
    sandbox
        .write(&format!("{TREE}/libbpf.so"), version.replace(&library, b"v9.9\0"))
        .write("matrix.toml", matrix)
        .case("case.c", &["expect: demo:one 7"], "USDT(demo, one, 7);");
    sandbox
}

pub fn that_very_libbpf_is_run_and_a_change_to_its_bpf_header_shows() {
    let sandbox = with_own_libbpf();
    let test = || {
        let command = sandbox.command(USDT, &["test", "case.c", "--json"]);
        Run::of(&command.env("USDT_CACHE", sandbox.path("cache")))
    };
    assert_eq!(test().exits(0).column("tracer_version"), ["libbpf v9.9"]);
    test().exits(0).says(&["1 from the cache"]);

    let header = format!("{TREE}/usdt.bpf.h");
    sandbox.write(&header, sandbox.read(&header).replace("*res = val;", "*res = val + 1;"));
    assert_eq!(test().exits(1).says(&["demo:one 8"]).column("blame"), ["tracer"]);
}
