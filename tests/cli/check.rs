//! `usdt check`, on files with each fault.

mod agreement;
mod architectures;
mod moved_sites;
mod sarif;
mod semaphores;
mod stripped;

use usdt_notes::Architecture;

use crate::sandbox::{FOREIGN, Sandbox};

const FAULTS: &str = include_str!("../../harness/src/conform/faults.c");
const NOTE: &str = include_str!("../../harness/src/conform/note.h");

/// Each finding's code and severity.
fn findings(sandbox: &Sandbox, line: &str, status: i32) -> Vec<String> {
    let rows = sandbox.run(&format!("usdt check --json {line}")).exits(status).rows();
    rows.iter().map(|row| format!("{} {}", row["severity"], row["code"]).replace('"', "")).collect()
}

#[test]
fn each_kind_of_argument_gets_its_code() {
    let sandbox = Sandbox::new();
    for (arch, spec, expected) in [
        (Architecture::X86_64, "-4@%edi 8@-16(%rbp) 1@$-3", &[][..]),
        (Architecture::X86_64, "16@%rax", &["error arg-size"]),
        (Architecture::X86_64, "8f@%rax", &["error arg-float"]),
        (Architecture::X86_64, "8f@%xmm0", &["error arg-float", "error arg-operand"]),
        (Architecture::X86_64, "-4@40+Stats(%rip) 4@%fs:t@tpoff", &["error arg-operand"; 2]),
        (Architecture::X86_64, "4@(%rax,%rdx,4)", &["error arg-operand"]),
        (Architecture::X86_64, "4@edi 4@DWORD PTR [rsp - 4]", &["error arg-operand"; 2]),
        (Architecture::Aarch64, "-4@[sp, 12] 8@x1 4@5", &[]),
        (Architecture::Aarch64, "-4@[x8]", &["error arg-operand"]),
    ] {
        sandbox.write("p", arch.probed_program(&[("a", "b", spec)]));
        let line = "p --tracer bpftrace-0.17 --tracer libbpf-1.1";
        assert_eq!(findings(&sandbox, line, (!expected.is_empty()).into()), expected, "{spec}");
    }
}

#[test]
fn an_operand_that_is_not_understood_or_not_measured_is_a_finding_for_any_tracer() {
    let sandbox = Sandbox::new();
    let unparsed = ("error", "is in no syntax that is known");
    let unmeasured = ("warning", "a form that no tracer has been run on");
    for (arch, specs, (severity, words)) in [
        (Architecture::X86_64, &["8@%r99", "8@(%rax", "4@$010", "8@"][..], unparsed),
        (Architecture::Aarch64, &["8@%x1", "4@%w0", "8@x99", "8@[x0, 8]!"], unparsed),
        (Architecture::X86_64, &["8@%r16", "8@%rip", "8@8(%rip)", "4@(%eax)"], unmeasured),
        (Architecture::X86_64, &["8@(%xmm0)", "8@8(%r20)", "8@4294967296(%rax)"], unmeasured),
        (Architecture::Aarch64, &["8@:lo12:g", "8@[w1, 8]", "8@[fp, 8]", "8@[xzr]"], unmeasured),
    ] {
        for spec in specs {
            sandbox.write("p", arch.probed_program(&[("a", "b", spec)]));
            for tracers in ["", " --tracer builtin", " --tracer gdb"] {
                let run = sandbox.run(&format!("usdt check p{tracers}"));
                let heading = format!("{severity}[arg-operand] p: a:b: arg0, ");
                run.exits((severity == "error").into()).says(&[&heading, words]);
            }
        }
    }
}

#[test]
fn a_finding_says_who_is_affected_and_how_and_tracer_narrows_that() {
    let sandbox = Sandbox::new();
    sandbox.write("p", Architecture::X86_64.probed_program(&[("a\x1b", "b", "4@g(%rip)")]));
    sandbox.run("usdt check p").exits(1).says(&[
        r"error[arg-operand] p: a\u{1b}:b: arg0, `4@g(%rip)`, is addressed by a symbol",
        "silently wrong in: bpftrace-0.17, bpftrace-0.23\n",
        "refused by: bpftrace-0.26, gdb-13",
        "remedy: ",
    ]);
    assert_eq!(findings(&sandbox, "p --tracer builtin", 0), [""; 0]);
    sandbox
        .run("usdt check p --tracer bpftrace-0.1")
        .exits(2)
        .says(&["unknown tracer", "bpftrace-0.17"]);
}

#[test]
fn bpftrace_0_27_is_answered_by_the_version_that_was_run() {
    let sandbox = Sandbox::new();
    sandbox.write("x86", Architecture::X86_64.probed_program(&[("a", "b", "4@(%rax,%rdx,4)")]));
    sandbox.write("arm", Architecture::Aarch64.probed_program(&[("a", "b", "4@w0")]));
    sandbox
        .write("seven", Architecture::X86_64.probed_program(&[("a", "b", &["4@$1"; 7].join(" "))]));
    for tracer in ["bpftrace-0.26", "bpftrace-0.27"] {
        let run = |line: &str| sandbox.run(&format!("usdt {line} --tracer {tracer}"));
        run("check x86").exits(1).says(&["refused by: bpftrace-0.26\n"]);
        run("check arm --json").exits(0).says(&[r#""bpftrace-0.26":"untested""#]);
        run("script seven").exits(0).says(&["arg6"]);
    }
}

#[test]
fn sites_that_disagree_are_found() {
    let sandbox = Sandbox::new();
    let probes =
        [("a", "type", "4@$1"), ("a", "type", "-8@$1"), ("a", "count", "4@$1"), ("a", "count", "")];
    sandbox.write("p", Architecture::X86_64.probed_program(&probes));
    assert_eq!(
        findings(&sandbox, "p --tracer libbpf-1.5", 1),
        ["warning arg-mismatch", "error arg-mismatch"]
    );
}

#[test]
fn each_fault_of_placement_gets_its_code_on_every_architecture() {
    let sandbox = Sandbox::new();
    sandbox.write("note.h", NOTE);
    for (target, macros) in [
        ("x86_64-linux-gnu", include_str!("../../harness/src/conform/assembly/x86_64.h")),
        ("aarch64-linux-gnu", include_str!("../../harness/src/conform/assembly/aarch64.h")),
        ("riscv64-linux-gnu", include_str!("../../harness/src/conform/assembly/riscv64.h")),
        ("s390x-linux-gnu", include_str!("../../harness/src/conform/assembly/s390x.h")),
        ("powerpc64le-linux-gnu", include_str!("../../harness/src/conform/assembly/ppc64le.h")),
        ("arm-linux-gnueabihf", include_str!("../../harness/src/conform/assembly/armv7.h")),
        ("i686-linux-gnu", include_str!("../../harness/src/conform/assembly/i686.h")),
    ] {
        sandbox.write("faults.c", [macros, FAULTS].concat());
        // The tracers that would mind these read no argument there, so they are no findings.
        let unminded: &[&str] = match target.split('-').next().unwrap() {
            "powerpc64le" => &["error dead-site"],
            "arm" | "i686" => &["warning arg-count", "error semaphore-split"],
            _ => &[],
        };
        for (flags, expected) in [
            ("-DSECTION=.probes -DOFFSET=0", None),
            ("-DCOUNT=9", Some("warning arg-count")),
            ("-DCOUNT=13", Some("error arg-count")),
            ("-DDEAD_SITE", Some("error dead-site")),
            ("-DNOT_A_NOP", Some("error not-a-nop")),
            ("-DNO_BASE", Some("error base-missing")),
            ("-DZERO_BASE", Some("error base-zero")),
            ("-DSECTION=.probes -DOFFSET=0 -DTWO", Some("error semaphore-split")),
            ("-DSECTION=.probes -DOFFSET=1", Some("error semaphore-invalid")),
            ("-DSECTION=.rodata -DOFFSET=0", Some("error semaphore-invalid")),
            ("-DSECTION=.bss -DOFFSET=0", Some("error semaphore-invalid")),
            ("-DSECTION=.probes -DOFFSET=0 -fuse-ld=lld", Some("error semaphore-page")),
            ("-DSECTION=.probes -DOFFSET=0 -fuse-ld=lld -Wl,-z,separate-loadable-segments", None),
        ] {
            sandbox.run(&format!("clang-19 --target={target} -O1 faults.c -o p {flags}")).exits(0);
            let expected = expected.filter(|finding| !unminded.contains(finding));
            let status = expected.is_some_and(|finding| finding.starts_with("error")).into();
            assert_eq!(
                findings(&sandbox, "p", status),
                Vec::from_iter(expected),
                "{target} {flags}"
            );
        }
    }
}

#[test]
fn our_own_output_has_only_the_two_known_findings() {
    let sandbox = Sandbox::new();
    let body = "volatile char c = 1; volatile double d = 2; struct { long a, b; } wide = { c, c }; \
        if (USDT_IS_ACTIVE(a, plain)) USDT(a, plain, c, d, &c, -1, ~0UL); \
        USDT(a, many, 1, 2, 3, 4, 5, 6, 7, 8, 9); USDT(a, wide, wide);";
    sandbox.case("p.c", &[], body).run("usdt header -o usdt.h").exits(0);
    for compiler in
        ["gcc-12 -c", "gcc-12", "clang-19 -fuse-ld=lld", &format!("{FOREIGN}-linux-gnu-gcc-12")]
    {
        sandbox.run(&format!("{compiler} -O2 p.c -o p")).exits(0);
        assert_eq!(
            findings(&sandbox, "p", 1),
            ["warning arg-count", "error arg-size"],
            "{compiler}"
        );
    }
}

#[test]
fn a_declared_probe_must_be_in_one_of_the_files() {
    let sandbox = Sandbox::new();
    sandbox.write("p.d", "provider db { probe open(int); probe query__done(char *); };");
    sandbox.write("one", Architecture::X86_64.probed_program(&[("db", "open", "4@$1")]));
    sandbox.write("two", Architecture::X86_64.probed_program(&[("db", "query__done", "8@$1")]));
    let run = sandbox.run("usdt check --json one --provider p.d --tracer bpftrace-0.23").exits(1);
    assert_eq!(
        (run.column("code"), run.column("name")),
        (vec!["probe-missing".into()], vec!["query__done".into()])
    );
    assert_eq!(findings(&sandbox, "one two --provider p.d --tracer bpftrace-0.23", 0), [""; 0]);
}
