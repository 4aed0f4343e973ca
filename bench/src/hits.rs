//! What a hit costs the program under bpftrace. It times its own loop.

use anyhow::{Context, Result, ensure};

use crate::peers::{Emitter, Probe};
use crate::scratch::{Scratch, heading, least};

const HITS: u64 = 300_000;
const EMITTERS: [Emitter; 4] =
    [Emitter::Ours, Emitter::OursWithLongNop, Emitter::Probe, Emitter::Usdt];

fn rust(emitter: Emitter) -> String {
    let text = match emitter {
        Emitter::Usdt => "name",
        Emitter::Probe => "c_name.as_ptr()",
        _ => "c_name.as_c_str()",
    };
    let probes: [Probe<'_>; 2] =
        [("integer".into(), vec![("u64", "n")]), ("string".into(), vec![("&str", text)])];
    format!(
        "#![allow(unused)]\n{}fn main() {{\n\
         let name = std::hint::black_box(\"request\");\nlet c_name = std::ffi::CString::new(name).unwrap();\n\
         let start = std::time::Instant::now();\nfor n in 0..{HITS}_u64 {{ {} {} }}\n\
         println!(\"ns {{}}\", start.elapsed().as_nanos());\n}}\n",
        emitter.declare(&probes),
        emitter.fire(&probes[0]),
        emitter.fire(&probes[1]),
    )
}

fn c(probe: &str) -> String {
    format!(
        "#define SDT_USE_VARIADIC\n#include <stdio.h>\n#include <time.h>\n#include <sys/sdt.h>\n#include \"usdt.h\"\n\
         static long now(void) {{ struct timespec t; clock_gettime(CLOCK_MONOTONIC, &t); return t.tv_sec * 1000000000 + t.tv_nsec; }}\n\
         int main(void) {{\nchar name[] = \"request\";\nlong start = now();\n\
         for (unsigned long n = 0; n < {HITS}; n++) {{ {probe}(bench, integer, n); {probe}(bench, string, &name[0]); }}\n\
         printf(\"ns %ld\\n\", now() - start);\n}}\n"
    )
}

pub fn run(scratch: &Scratch) -> Result<()> {
    for emitter in EMITTERS {
        emitter.prepare(scratch, &rust(emitter))?;
        // Without this, lld leaves the semaphores of the crate `usdt` out of the kernel's reach.
        let flag = "-Clink-arg=-Wl,-z,separate-loadable-segments";
        scratch.shell(&format!("{} -- {flag}", emitter.build_script()))?;
    }
    for (name, probe) in [("with-usdt", "USDT"), ("with-sdt", "STAP_PROBEV")] {
        scratch.write("hits.c", c(probe))?;
        scratch.shell(&format!("gcc-12 -O2 hits.c -o {name}"))?;
    }
    let [ours, long_nop, probe, usdt] = EMITTERS.map(Emitter::program);
    let programs = [ours, long_nop, probe, usdt, "with-usdt".to_owned(), "with-sdt".to_owned()];
    heading(&["ns a hit", "usdt-sys", "with `nop10`", "`probe`", "`usdt`", "usdt.h", "sdt.h"]);
    // The count at the end shows that every hit was read, and read rightly.
    for (name, filter) in
        [("integer", format!("arg0 < {HITS}")), ("string", "str(arg0) == \"request\"".to_owned())]
    {
        let times = least(7, &programs, |program| {
            let script = format!("usdt:./{program}:bench:{name} /{filter}/ {{ @hits = count(); }}");
            let printed = scratch.shell(&format!("bpftrace -e '{script}' -c ./{program}"))?;
            ensure!(
                printed.contains(&format!("@hits: {HITS}\n")),
                "{program} was not traced in full:\n{printed}"
            );
            let total =
                printed.lines().find_map(|line| line.strip_prefix("ns ")?.parse::<f64>().ok());
            Ok(total.context("the program gave no time")? / HITS as f64)
        })?;
        let cells = times.iter().enumerate().map(|(at, time)| {
            format!("{time:.0} ({:.2}×)", time / times[if at < 4 { 2 } else { 5 }])
        });
        println!("| {name} | {} |", cells.collect::<Vec<_>>().join(" | "));
    }
    Ok(())
}
