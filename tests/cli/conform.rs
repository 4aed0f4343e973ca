//! `usdt conform`, and the table behind `usdt check`.

use usdt_notes::check::Support;

use crate::sandbox::{FOREIGN, NATIVE, Sandbox};

/// The other columns are versions that take longer to fetch and run than they add.
const TRACERS: [&str; 7] =
    ["builtin", "bpftrace-0.17", "bpftrace-0.23", "libbpf-1.5", "gdb-16", "perf-6.12", "bcc-0.31"];

#[test]
fn the_table_behind_check_is_what_the_tracers_do() {
    assert_table_holds(NATIVE, &TRACERS);
}

#[test]
#[ignore = "it takes minutes under emulation, so it has a job of its own in the workflow"]
fn and_so_it_is_on_the_other_architecture() {
    assert_table_holds(FOREIGN, &TRACERS);
}

#[test]
#[ignore = "it builds and traces 280 programs"]
fn the_built_in_tracer_reads_what_the_table_says_on_the_later_architectures() {
    for arch in ["riscv64", "s390x", "ppc64le", "armv7", "i686"] {
        assert_table_holds(arch, &["builtin"]);
    }
}

#[test]
fn a_spec_is_tried_in_the_word_size_and_byte_order_of_its_architecture() {
    let sandbox = Sandbox::new();
    for (arch, specs, verdicts) in [
        ("riscv64", ["-2@%tprel_lo(t+6)(s7)", "16@fa0"], ["ok", "refused"]),
        ("s390x", ["5@-8(%r7,%r1)", "4@%f2"], ["ok", "ok"]),
        ("ppc64le", ["-2@0,21", "-4@i3"], ["ok", "ok"]),
        ("armv7", ["-8@[r8, #-16]", "8@r8"], ["ok", "refused"]),
        ("i686", ["-4@8+g@GOTOFF(%ebx,%esi,4)", "8@%gs:(%eax)"], ["ok", "ok"]),
    ] {
        let line = ["conform", "--json", "--tracer", "builtin", "--arch", arch];
        let run = sandbox.usdt(&[&line[..], &["--spec", specs[0], "--spec", specs[1]]].concat());
        assert_eq!(run.exits(0).column("verdict"), verdicts, "{arch}");
    }
}

fn assert_table_holds(arch: &str, tracers: &[&str]) {
    let flags = Vec::from_iter(tracers.iter().map(|name| format!("--tracer {name}"))).join(" ");
    let measured =
        Sandbox::new().run(&format!("usdt conform --json --arch {arch} {flags}")).exits(1).rows();
    let table = Support::measured();
    let rows = table.forms().iter().filter(|row| row.architecture.name() == arch);
    assert_eq!(measured.len(), rows.count() * tracers.len());
    let differs = |reading: &&serde_json::Value| {
        let row = table
            .forms()
            .iter()
            .find(|row| reading["arch"] == row.architecture.name() && reading["spec"] == row.spec);
        let column = table.tracers().iter().position(|tracer| reading["tracer"] == *tracer);
        reading["verdict"] != row.unwrap().effects[column.unwrap()].name()
    };
    assert_eq!(measured.iter().filter(differs).collect::<Vec<_>>(), [""; 0]);
}

#[test]
fn the_manual_has_the_same_table() {
    let (manual, table) =
        (include_str!("../../docs/decoding.md").replace("**", ""), Support::measured());
    for section in manual.split("\n### ").skip(1) {
        let mut lines =
            section.lines().filter_map(|line| line.strip_prefix("| ")?.strip_suffix(" |"));
        let only = table
            .only(&Vec::from_iter(lines.next().unwrap().split(" | ").skip(1).map(str::to_owned)))
            .unwrap();
        let rows = only.forms().iter().filter(|row| section.starts_with(row.architecture.name()));
        let cells = |row: &usdt_notes::check::Form| {
            row.effects.iter().map(|effect| effect.name()).collect::<Vec<_>>()
        };
        let expected: Vec<_> =
            rows.map(|row| format!("`{}` | {}", row.spec, cells(row).join(" | "))).collect();
        assert!(expected.len() > 45 && lines.eq(&expected), "{section}");
    }
}

#[test]
fn any_spec_can_be_tried_and_a_bad_one_spoils_no_other() {
    let sandbox = Sandbox::new();
    let specs = ["-2@-600(%r9,%r9,2)", "5@(%rsp)", "-4@[x7, -36]", "2@%dx"];
    let flags = specs.iter().flat_map(|spec| ["--spec", spec]);
    let line: Vec<_> = ["conform", "--tracer", "builtin", "--tracer", "gdb-16", "--markdown"]
        .into_iter()
        .chain(flags)
        .collect();
    sandbox.usdt(&line).exits(0).says(&[
        "| `-2@-600(%r9,%r9,2)` | ok | ok |\n| `5@(%rsp)` | ok | refused |\n| `2@%dx` | ok | ok |",
        "### aarch64\n\n| spec | builtin | gdb-16 |\n|---|---|---|\n| `-4@[x7, -36]` | ok | ok |\n",
    ]);
    let run =
        sandbox.run("usdt conform --json --tracer builtin --spec 8@%rip --spec 8@%rdx").exits(2);
    assert_eq!(run.says(&["cannot try `8@%rip`"]).column("verdict"), ["ok"]);
    for bad in
        ["8@\");system(\"id", "8@%rax 8@%rbx", "0@%rax", "8@%gs:8", "4@main(%rip)", "<absent>"]
    {
        sandbox
            .usdt(&["conform", "--tracer", "builtin", "--spec", bad])
            .exits(2)
            .says(&["cannot try"]);
    }
}

#[test]
fn a_tracer_that_runs_out_of_time_has_refused_nothing() {
    let sandbox = Sandbox::new();
    let matrix =
        "compilers.gcc-12 = {}\ntracers.builtin = {}\ntimeouts = { run = 2, tracer = 3 }\n";
    // This is the real gdb, but it never ends once it has been given a program.
    let lingering = "#!/bin/sh\ngdb \"$@\"\ncase $* in *0.gdb*) exec sleep 600; esac";
    sandbox.write("matrix.toml", matrix).script("gdb", lingering);
    let run = sandbox.run("usdt conform --json --tracer ./gdb --spec 8@%rdx --spec 8@x2");
    let run = run.exits(2).says(&[&format!("is left out on {NATIVE}: gdb timed out")]);
    assert!(run.rows().is_empty());
}
