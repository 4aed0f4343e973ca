//! Files of every word size and byte order, as cross compilers build them.

use usdt_notes::Architecture::{self, Armv7, I686, Ppc64le, Riscv64, S390x};

use super::findings;
use crate::sandbox::Sandbox;

const TARGETS: [&str; 5] = [
    "riscv64-linux-gnu",
    "s390x-linux-gnu",
    "powerpc64le-linux-gnu",
    "arm-linux-gnueabihf",
    "i686-linux-gnu",
];
/// Where SystemTap's header is, for a cross compiler.
const SYSTEMTAP: &str =
    "-idirafter /usr/include/x86_64-linux-gnu/sys -idirafter /usr/include/aarch64-linux-gnu/sys";

#[test]
fn our_own_probes_have_no_finding_in_any_kind_of_file() {
    let sandbox = Sandbox::new();
    let body = "volatile signed char c = -1; volatile double d = 2; volatile long long q = 3; \
        if (USDT_IS_ACTIVE(a, plain)) USDT(a, plain, c, d, &c, q, -1); A_TYPED(7, d);";
    sandbox.case("p.c", &[], body).run("usdt header -o usdt.h").exits(0);
    sandbox.write("a.toml", "provider = 'a'\n[probes.typed]\nport = 'u16'\nload = 'f64'\n");
    sandbox.run("usdt gen --lang c a.toml -o a.h").exits(0);
    for target in TARGETS {
        for line in [
            format!("{target}-gcc-12 -O2 -g -include a.h -c p.c"),
            format!("{target}-ar rc {target}.a p.o"),
            format!("{target}-gcc-12 p.o -o p"),
            format!("{target}-objcopy --only-keep-debug p p.debug"),
            format!("{target}-objcopy --strip-all --add-gnu-debuglink=p.debug p stripped"),
            format!(
                "clang-19 --target={target} -fuse-ld=lld -fPIC -shared -include a.h p.c -o p.so"
            ),
        ] {
            sandbox.run(&line).exits(0);
        }
        let files = format!("p.o {target}.a p p.debug stripped p.so");
        let run = sandbox.run(&format!("usdt check {files}")).exits(0);
        run.says(&["sites checked: 12; errors: 0; warnings: 0"]);
        let list = |probe| sandbox.run(&format!("usdt list --json -e {probe} {files}")).exits(0);
        assert_eq!(list("typed").column("signature"), ["a:typed(port: u16, load: f64)"; 6]);
        let rows = list("plain").rows();
        assert_eq!(rows.len(), 6);
        for row in &rows {
            assert_eq!(row["args"][3]["size"], 8, "{row}");
            assert!(row["semaphore"].is_u64(), "{row}");
        }
        sandbox.run(&format!("{target}-objcopy -R .note.stapsdt stripped")).exits(0);
        assert_eq!(findings(&sandbox, "stripped", 1), ["error notes-stripped"]);
    }
}

#[test]
fn a_test_of_a_semaphore_is_found_however_the_code_forms_its_address() {
    let sandbox = Sandbox::new();
    let define = |name| {
        format!(
            "volatile unsigned short a_{name}_semaphore __attribute__((section(\".probes\")));\n"
        )
    };
    let main = "int main(void) { if (a_hit_semaphore) DTRACE_PROBE(a, other); }";
    let semaphores = ["before", "hit", "after"].map(define).concat();
    sandbox.write("p.c", format!("#include <sdt.h>\n{semaphores}{main}"));
    for target in TARGETS {
        for compiler in [
            format!("{target}-gcc-12 -O0"),
            format!("{target}-gcc-12 -O2 -fno-pie -no-pie"),
            format!("{target}-gcc-12 -O2 -fPIC -shared"),
            format!("clang-19 --target={target} -O2 -fPIC -fuse-ld=lld"),
            format!("clang-19 --target={target} -O2 -fno-pie -no-pie"),
        ] {
            sandbox.run(&format!("{compiler} {SYSTEMTAP} p.c -o p")).exits(0);
            let messages =
                sandbox.run("usdt check p --json --tracer gdb").exits(0).column("message");
            let [message] = &messages[..] else { panic!("{compiler}: {messages:?}") };
            assert!(message.contains("`a_hit_semaphore` is tested"), "{compiler}: {message}");
        }
    }
}

#[test]
fn a_misspelt_test_of_ours_is_found_without_symbols() {
    let sandbox = Sandbox::new();
    sandbox.case("p.c", &[], "if (USDT_IS_ACTIVE(a, reqest)) USDT(a, request);");
    sandbox.run("usdt header -o usdt.h").exits(0);
    for target in TARGETS {
        sandbox.run(&format!("{target}-gcc-12 -O2 -s p.c -o p")).exits(0);
        assert_eq!(findings(&sandbox, "p", 0), ["warning semaphore-unused"], "{target}");
    }
    // For this processor the test is other code.
    sandbox.run("powerpc64le-linux-gnu-gcc-12 -mcpu=power9 -O2 -s p.c -o p").exits(0);
    assert_eq!(findings(&sandbox, "p", 0), ["warning semaphore-unused"]);
}

#[test]
fn thumb_code_is_an_error_for_the_kernels_tracers_alone() {
    let sandbox = Sandbox::new();
    let main = "int main(void) { DTRACE_PROBE(a, first); DTRACE_PROBE(a, second); }";
    sandbox.write("p.c", format!("#include <sdt.h>\n{main}"));
    let compile =
        |flag| sandbox.run(&format!("arm-linux-gnueabihf-gcc-12 {SYSTEMTAP} {flag} p.c -o p"));
    compile("-mthumb").exits(0);
    assert_eq!(findings(&sandbox, "p", 1), ["error instruction-set"; 2]);
    sandbox.run("usdt check p").says(&["refuses to probe", "overwrites with an A32 breakpoint"]);
    assert_eq!(findings(&sandbox, "p --tracer gdb --tracer builtin", 0), [""; 0]);
    // perf has no parser there, so its own row tells nothing, but a user of it must still be told.
    assert_eq!(findings(&sandbox, "p --tracer perf", 0), ["warning instruction-set"; 2]);
    compile("-marm").exits(0);
    assert_eq!(findings(&sandbox, "p", 0), [""; 0]);
}

fn check(architecture: Architecture, spec: &str, flags: &str) -> crate::sandbox::Run {
    let sandbox = Sandbox::new();
    sandbox.write("p", architecture.probed_program(&[("a", "b", spec)]));
    sandbox.run(format!("usdt check p {flags}").trim_end())
}

#[test]
fn what_a_tracer_misreads_on_one_architecture_is_an_error_there() {
    for (architecture, good, bad, words) in [
        (S390x, "-8@%r2 -4@4(%r1) -4@-7", "-4@%r2", "silently wrong in: bpftrace-0.17\n"),
        (Armv7, "-8@[sp, #8] -4@r4", "-8@r4", "gdb-16"),
        (I686, "-8@8(%esp) -4@%eax", "-8@%eax", "libbpf-1.1"),
        (Ppc64le, "-4@3 -4@i3 8@0(9)", "-4@30,9", "silently wrong in: bpftrace-0.17"),
        (Riscv64, "-4@a0 -4@-7 8@0(a5)", "-4@%lo(g)(a5)", "refused by: "),
    ] {
        check(architecture, good, "").exits(0).says(&["errors: 0; warnings: 0"]);
        check(architecture, bad, "").exits(1).says(&[words, "errors: 1"]);
    }
    check(S390x, &["8@%r2"; 6].join(" "), "").exits(0).says(&["warning[arg-count]", "arg5"]);
}

#[test]
fn no_remedy_moves_a_value_of_8_bytes_into_32_bit_registers() {
    for (spec, flags) in [("-8@(%eax,%esi,8)", ""), ("-8@$5", "--tracer perf")] {
        let run = check(I686, spec, flags).exits(1).says(&["keep a 64-bit value in memory"]);
        assert!(!run.stdout.contains("STAP_SDT_ARG_CONSTRAINT"), "{}", run.stdout);
    }
    check(I686, "-4@(%eax,%esi,4)", "").exits(1).says(&["STAP_SDT_ARG_CONSTRAINT=nr"]);
}

#[test]
fn a_tracer_that_reads_no_argument_there_is_an_error_once_it_is_named() {
    for (architecture, spec, tracer) in
        [(Ppc64le, "8@3", "libbpf"), (Armv7, "4@r0", "bpftrace"), (S390x, "8@%r2", "perf")]
    {
        check(architecture, spec, "").exits(0);
        let named = format!("--tracer {tracer}");
        check(architecture, spec, &named).exits(1).says(&["error[no-parser]", "errors: 1;"]);
        check(architecture, "", &named).exits(0);
    }
}
