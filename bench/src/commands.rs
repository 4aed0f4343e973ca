//! `usdt dtrace`, `list` and `trace`, beside the commands that they stand in for.

use std::time::Instant;

use anyhow::{Result, ensure};
use usdt_notes::Architecture;

use crate::scratch::{Scratch, heading, least};

/// Milliseconds for a command that is started with no shell around it.
fn milliseconds(scratch: &Scratch, line: &str) -> Result<f64> {
    let mut words = line.split(' ');
    let program =
        words.next().map(|name| if name == "usdt" { scratch.usdt.clone() } else { name.into() });
    let mut command = std::process::Command::new(program.unwrap_or_default());
    command
        .args(words)
        .current_dir(scratch.path(""))
        .stdout(std::fs::File::create(scratch.path("out"))?);
    let start = Instant::now();
    ensure!(command.status()?.success(), "`{line}` failed");
    Ok(start.elapsed().as_secs_f64() * 1000.0)
}

pub fn header(scratch: &Scratch) -> Result<()> {
    let probes: String = (0..1000)
        .map(|at| format!("\tprobe step__{at}(int id, char *name, long size);\n"))
        .collect();
    scratch.write("many.d", format!("provider bench {{\n{probes}}};\n"))?;
    let lines = [
        "usdt dtrace -h -s many.d -o many.h",
        "usdt gen many.d --lang c -o many.h",
        "/usr/bin/dtrace -h -s many.d -o many.h",
    ];
    let [stand_in, typed, peer] = least(5, &lines, |line| {
        scratch.shell("rm -f many.h")?;
        milliseconds(scratch, line)
    })?;
    heading(&["1,000 probes", "ms", "SystemTap's `dtrace -h`, ms", "faster by"]);
    for (name, time) in [("usdt dtrace -h", stand_in), ("usdt gen", typed)] {
        println!("| `{name}` | {time:.1} | {peer:.0} | {:.0}× |", peer / time);
    }
    Ok(())
}

pub fn list(scratch: &Scratch) -> Result<()> {
    scratch.shell("apt-get download openjdk-17-jre-headless; dpkg-deb -x openjdk*.deb java; cp java/usr/lib/jvm/*/lib/server/libjvm.so .")?;
    for count in [10_000, 100_000] {
        let names: Vec<_> = (0..count).map(|at| format!("step{at}")).collect();
        let probes: Vec<_> =
            names.iter().map(|name| ("bench", name.as_str(), "-4@%edi 8@-16(%rbp)")).collect();
        scratch.write(&format!("{count}-notes"), Architecture::X86_64.probed_program(&probes))?;
    }
    heading(&["", "`usdt list`, ms", "`readelf -n`, ms", "ours over readelf"]);
    for file in ["libjvm.so", "10000-notes", "100000-notes"] {
        let lines = [format!("usdt list {file}"), format!("readelf -n {file}")];
        let [ours, peer] = least(40, &lines, |line| milliseconds(scratch, line))?;
        println!("| {file} | {ours:.2} | {peer:.2} | {:.2}× |", ours / peer);
    }
    Ok(())
}

/// Both print both arguments of every hit to a file. Start-up is left out: the program times itself.
pub fn trace(scratch: &Scratch) -> Result<()> {
    let source = "#include <stdio.h>\n#include <stdlib.h>\n#include <time.h>\n#include \"usdt.h\"\n\
        static double now(void) { struct timespec t; clock_gettime(CLOCK_MONOTONIC, &t); return t.tv_sec + t.tv_nsec / 1e9; }\n\
        int main(int argc, char **argv) { long hits = atol(argv[1]); double start = now();\n\
        for (long n = 0; n < hits; n++) USDT(bench, hit, n, argc);\n\
        fprintf(fopen(\"seconds\", \"w\"), \"%.9f\", (now() - start) / hits); }\n";
    scratch.write("loop.c", source)?;
    scratch.write("loop.gdb", "break -probe-stap bench:hit\ncommands\nsilent\nprintf \"bench:hit %ld %d\\n\", $_probe_arg0, $_probe_arg1\ncontinue\nend\nrun\n")?;
    scratch.shell("gcc-12 -O2 loop.c -o loop")?;
    scratch.write("count.gdb", "set $count = 0\nbreak -probe-stap bench:hit\ncondition 1 $_probe_arg0 >= 1000 && ++$count < 0\nrun\nprintf \"%d  bench:hit\\n\", $count\n")?;
    const PRINTED: &str = "grep -c 'bench:hit [0-9]* 2$' events";
    const COUNTED: &str = "awk '$2 == \"bench:hit\" { print $1 + 1000 }' events";
    let tracers = [
        ("\"$USDT\" trace -o events --", 100_000, PRINTED),
        ("\"$USDT\" trace >events --", 100_000, PRINTED),
        ("gdb -batch -nx -x loop.gdb >events --args", 5000, PRINTED),
        ("\"$USDT\" trace --where 'arg0 >= 1000' --count >events --", 100_000, COUNTED),
        ("gdb -batch -nx -x count.gdb >events --args", 5000, COUNTED),
    ];
    let [to_file, to_output, gdb, counting, gdb_counting] =
        least(3, &tracers, |(tracer, hits, check)| {
            let printed =
                scratch.shell(&format!("{tracer} ./loop {hits}; {check}; cat seconds"))?;
            let (count, seconds) = printed.split_once('\n').unwrap_or_default();
            ensure!(count == hits.to_string(), "`{tracer}` saw {count} of {hits} hits");
            Ok(seconds.parse()?)
        })?;
    heading(&["", "hits a second", "gdb", "faster by"]);
    for (name, time, gdb) in [
        ("`usdt trace -o FILE`", to_file, gdb),
        ("`usdt trace >FILE`", to_output, gdb),
        ("`usdt trace --where EXPR --count`", counting, gdb_counting),
    ] {
        println!("| {name} | {:.0} | {:.0} | {:.0}× |", 1.0 / time, 1.0 / gdb, gdb / time);
    }
    Ok(())
}
