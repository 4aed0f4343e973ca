//! Our `sys/sdt.h`, in whole programs.

use crate::sandbox::{FOREIGN, NATIVE, Sandbox};

const CASES: &str = concat!(env!("CARGO_MANIFEST_DIR"), "/tests/cases/sdt");
const LINKERS: [&str; 4] = ["bfd", "gold", "lld", "mold"];

#[test]
fn bpftrace_reads_every_case_on_both_architectures() {
    // With clang there is no cell for LTO.
    for (arch, compiler, opt, cells) in
        [(NATIVE, "gcc-12", "O2", 12), (FOREIGN, "clang-19", "O0", 11)]
    {
        let fixed = "--json --no-cache --header usdt-sdt --tracer bpftrace-0.23";
        let flags = format!("{fixed} --arch {arch} --compiler {compiler} --opt {opt}");
        let words = Vec::from_iter(["test", CASES].into_iter().chain(flags.split(' ')));
        assert_eq!(Sandbox::new().usdt(&words).exits(0).column("verdict"), vec!["pass"; cells]);
    }
}

#[test]
fn the_semaphore_and_the_dead_site_of_an_assembly_file_are_sound_under_every_linker() {
    let first = if cfg!(target_arch = "x86_64") { "%rdi" } else { "x0" };
    let assembly = format!(
        r#"#define _SDT_HAS_SEMAPHORES 1
        #include <sys/sdt.h>
        .section .text.live, "ax"
        .globl live
        live: STAP_PROBE1(demo, step, -4@{first})
        ret
        .section .text.dead, "ax"
        dead: STAP_PROBE1(demo, step, -4@{first})
        ret
        .section .note.GNU-stack, "", "progbits"
        "#
    );
    let main = r#"unsigned short demo_step_semaphore __attribute__((section(".probes")));
        void live(int);
        int main(void) { if (demo_step_semaphore) live(-7); }"#;
    let sandbox = Sandbox::new();
    sandbox.write("site.S", assembly).write("main.c", main).run("usdt install --prefix p").exits(0);
    for linker in LINKERS {
        let flags = format!("-Ip/include -fuse-ld={linker} -Wl,--gc-sections -o {linker}");
        sandbox.run(&format!("gcc main.c site.S {flags}")).exits(0);
        let check = sandbox.run(&format!("usdt check {linker}")).exits(0);
        check.says(&["sites checked: 2; errors: 0; warnings: 0"]);
        let case = format!("//@ program: ../{linker}\n//@ expect: demo:step -7\n");
        sandbox.write(&format!("cases/{linker}.c"), case);
    }
    let run = sandbox.run("usdt test cases --json --tracer bpftrace-0.23").exits(0);
    assert_eq!(run.column("verdict"), ["pass"; 4]);
}

#[test]
fn a_case_whose_includes_would_cost_it_its_semaphores_is_told_so() {
    let sandbox = Sandbox::new();
    let case = "//@ expect: a:b\n#include <sys/sdt.h>\n#include \"usdt.h\"\n\
        int main(void) { if (USDT_IS_ACTIVE(a, b)) USDT(a, b); }";
    let run = sandbox.write("case.c", case).test(&["case.c", "--header", "usdt-sdt"]);
    run.exits(1).says(&["include usdt.h before sys/sdt.h"]);
}
