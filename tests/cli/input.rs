//! Input as people write it, and input beyond the limits.

use crate::sandbox::{NATIVE, Run, Sandbox, USDT};

const MATRIX: &str = "[tracers.builtin]\n[profiles.quick]\ncompilers = ['gcc-12']\nopts = ['O2']\narchitectures = ['aarch64']\n";
const PROVIDER: &str =
    "#define COUNT int\n/* Sold. */\nprovider shop {\n probe sale(COUNT count, string item);\n};\n";
const CASE: &str = "//@ provider: p.d\n//@ expect: shop:sale 3 \"tea\"\n#include \"p.h\"\nint main(void) { SHOP_SALE(3, \"tea\"); }\n";

/// The files, each as `edit` leaves it, in a folder of this name; and all that is made of them.
fn results(
    folder: &str,
    locale: &str,
    edit: impl Fn(&str) -> String,
) -> (String, Vec<serde_json::Value>) {
    let sandbox = Sandbox::new();
    for (name, text) in [("matrix.toml", MATRIX), ("p.d", PROVIDER), ("case.c", CASE)] {
        sandbox.write(&format!("{folder}/{name}"), edit(text));
    }
    let [matrix, provider, case] =
        ["matrix.toml", "p.d", "case.c"].map(|name| format!("{folder}/{name}"));
    let usdt = |arguments: &[&str]| {
        let command = sandbox.command(USDT, arguments).env("LC_ALL", locale).env("LANGUAGE", "tr");
        Run::of(&command.env("TMPDIR", sandbox.path(folder))).exits(0)
    };
    let row = usdt(&["test", "--json", "--matrix", &matrix, &case]).rows().remove(0);
    let fields = ["arch", "opt", "verdict", "notes", "output"].map(|field| row[field].clone());
    (usdt(&["gen", &provider, "--lang", "c"]).stdout, fields.into())
}

#[test]
fn every_way_of_writing_gives_the_same_result() {
    let clean = results("clean", "C", str::to_owned);
    assert_eq!(clean.1[2], "pass");
    let edits: [fn(&str) -> String; 6] = [
        |text| text.replace('\n', "\r\n"),
        |text| format!("\u{feff}{text}"),
        |text| text.replace('\n', " \t\n"),
        |text| text.replace(": ", ":\t").replace(" = ", "\t=\t").trim_end().to_owned(),
        |text| text.replace("'O2'", "'-O2'").replace("aarch64", "arm64"),
        |text| text.replace("'O2'", "2"),
    ];
    for (index, edit) in edits.into_iter().enumerate() {
        assert_eq!(results("edited", "C", edit), clean, "edit {index}");
    }
    assert_eq!(results("it's \"é\": a $path", "tr_TR.UTF-8", str::to_owned), clean);
}

#[test]
fn a_version_may_be_a_number_or_a_string() {
    let sandbox = Sandbox::new();
    let doctor = |version| {
        sandbox.write(
            "matrix.toml",
            format!("[compilers.gcc-99]\nconda = {version}\n[tracers.builtin]\n[profiles.quick]\n"),
        );
        sandbox.run(&format!("usdt doctor c/integers --arch {NATIVE}"))
    };
    assert_eq!(doctor("99").exits(1).says(&["=99 from conda-forge"]).stdout, doctor("'99'").stdout);
    doctor("15.10").exits(2).says(&["expected a string, not the float"]);
}

#[test]
fn input_beyond_a_limit_is_refused() {
    let sandbox = Sandbox::new();
    let probes: String = (0..20_001).map(|at| format!("probe p{at}();")).collect();
    let axis: String = (0..2000).map(|at| format!("'gcc-{at}',")).collect();
    let tracers: String = (0..60).map(|at| format!("[tracers.t{at}]\ndebian = 'sid'\n")).collect();
    for (name, text, line, complaint) in [
        ("p.d", " ".repeat((16 << 20) + 1), "gen p.d --lang c", "limit of 16 MiB"),
        ("p.d", format!("provider a {{ {probes} }};"), "gen p.d --lang c", "at most 20000 probes"),
        (
            "p.d",
            format!("struct a {}", "{".repeat(100_000)),
            "gen p.d --lang rust",
            "at most 64 deep",
        ),
        (
            "p.d",
            "typedef int a;".repeat(5001) + "provider a { probe b(); };",
            "gen p.d --lang c",
            "at most 5000 types",
        ),
        ("p.toml", format!("a = {}", "[".repeat(100_000)), "gen p.toml --lang c", "p.toml:1"),
        ("c.c", "//@ timeout: 1\n".repeat(100_001), "test c.c", "at most 100000 directives"),
        (
            "c.c",
            format!("//@ variants: {}", probes[..5000].replace("probe", "").replace("();", "")),
            "test c.c",
            "at most 256 variants",
        ),
        (
            "m.toml",
            format!("{tracers}[profiles.quick]\ncompilers = [{axis}]"),
            "matrix c/integers --matrix m.toml",
            "over 1000000 cells",
        ),
    ] {
        sandbox.write(name, text).run(&format!("usdt {line}")).exits(2).says(&[complaint]);
    }
    sandbox.run("usdt test --matrix /dev/zero").exits(2).says(&["limit of 16 MiB"]);
}
