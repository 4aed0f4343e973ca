//! How the cost of `usdt trace` grows with a program's libraries and children.

use anyhow::{Result, ensure};

use crate::scratch::{Scratch, heading, least};

/// Opens, calls and closes N libraries, or has N children that are all alive before any fires.
const PROGRAM: &str = r#"
#include <dlfcn.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/wait.h>
#include <unistd.h>
#include "usdt.h"
int main(int argc, char **argv) {
    static void *libraries[1000];
    int count = atoi(argv[2]), ends[2];
    char name[32];
    if (argv[1][0] == 'l') {
        for (int n = 0; n < count; n++) {
            sprintf(name, "./lib%d.so", n);
            ((void (*)(void))dlsym(libraries[n] = dlopen(name, RTLD_NOW), "call"))();
        }
        for (int n = 0; n < count; n++) dlclose(libraries[n]);
    } else if (!pipe(ends)) {
        for (int n = 0; n < count; n++)
            if (!fork()) { close(ends[1]); if (!read(ends[0], name, 1)) USDT(bench, hit); _exit(0); }
        close(ends[1]);
        while (wait(0) > 0) {}
    }
}"#;

pub fn run(scratch: &Scratch) -> Result<()> {
    scratch.write("many.c", PROGRAM)?;
    scratch.write("one.c", "#include \"usdt.h\"\nvoid call(void) { USDT(bench, hit); }\n")?;
    scratch.shell(
        "gcc-12 -O2 many.c -o many; gcc-12 -O2 -shared -fPIC one.c -o one.so; \
         for n in $(seq 0 999); do cp one.so lib$n.so; done",
    )?;
    heading(&["", "100, ms", "1,000, ms", "ten times as many", "the same, untraced"]);
    for kind in ["libraries", "children"] {
        let runs = [(100, true), (1000, true), (100, false), (1000, false)];
        let [few, many, few_alone, many_alone] = least(3, &runs, |&(count, is_traced)| {
            let tracer = if is_traced { "\"$USDT\" trace -e bench -o events" } else { "" };
            let seconds = scratch.seconds(&format!("{tracer} ./many {kind} {count}"))?;
            let events = std::fs::read_to_string(scratch.path("events"))?.lines().count();
            ensure!(!is_traced || events == count, "{events} of {count} {kind} were seen");
            Ok(seconds * 1000.0)
        })?;
        println!(
            "| {kind} | {few:.0} | {many:.0} | {:.1}× | {:.1}× |",
            many / few,
            many_alone / few_alone
        );
    }
    Ok(())
}
