//! `usdt test` on the host, beside a loop that builds and traces the same cells one at a time.

use std::time::{Duration, Instant};

use anyhow::{Result, ensure};

use crate::scratch::{Scratch, heading};

/// Cases of one file that need no flags, so that a plain loop can build them.
const C_CASES: [&str; 6] =
    ["constants", "integers", "pointers", "sites", "structs", "semaphore-implicit"];
const RUST_CASES: [&str; 5] = ["constants", "integers", "scalars", "sites", "text"];
const ON_HOST: &str = r#"--arch "$(uname -m)" --tracer bpftrace"#;

pub fn speed(scratch: &Scratch) -> Result<()> {
    let rlib = r#"rustc -O --edition=2024 --crate-type=rlib --crate-name=usdt_sys --cfg='feature="std"' --cfg='feature="alloc"' "$KIT/usdt-sys/src/lib.rs""#;
    let (mut builds, mut selectors) = (Vec::new(), String::new());
    scratch.shell(&format!(r#"cp -r "$KIT/tests/cases" cases; {rlib}"#))?;
    for level in [0, 2] {
        let c = |compiler| {
            C_CASES.map(|case| format!("{compiler} -O{level} -I. cases/c/{case}.c -o main"))
        };
        builds.extend([c("gcc-12"), c("clang-19")].concat());
        builds.extend(RUST_CASES.map(|case| format!("rustc -Copt-level={level} --edition=2021 -L. --extern=usdt_sys cases/rust/{case}.rs -o main")));
    }
    selectors.extend(C_CASES.map(|case| format!(" cases/c/{case}.c@c")));
    selectors.extend(RUST_CASES.map(|case| format!(" cases/rust/{case}.rs")));
    let mut plain = 0.0;
    for build in &builds {
        plain += scratch.seconds(build)?;
        // Writing the script is left out of its time.
        scratch.shell(r#""$USDT" script main --tracer bpftrace-0.17 -o main.bt"#)?;
        plain += scratch.seconds("bpftrace main.bt -c ./main")?;
    }
    let test = |wanted: &str| {
        let start = Instant::now();
        let printed = scratch.shell(&format!(r#""$USDT" test{selectors} {ON_HOST}"#))?;
        ensure!(
            printed.starts_with(&format!("{} passed", builds.len()))
                && printed.trim_end().ends_with(wanted),
            "{printed}"
        );
        Ok(start.elapsed().as_secs_f64())
    };
    let (start, cold) = (Instant::now(), test("as expected")?);
    wait_for_the_kernel(scratch)?;
    let (detached, warm) =
        (start.elapsed().as_secs_f64(), test(&format!("; {} from the cache", builds.len()))?);
    heading(&[&format!("{} cells", builds.len()), "s", "faster by"]);
    for (name, time) in [
        ("one at a time", plain),
        ("cold", cold),
        ("cold, until the kernel has detached", detached),
        ("nothing changed", warm),
    ] {
        println!("| {name} | {time:.2} | {:.1}× |", plain / time);
    }
    Ok(())
}

/// The shell that holds the probes loses its arguments as it starts to exit, and is gone once the
/// kernel has detached them all.
fn wait_for_the_kernel(scratch: &Scratch) -> Result<()> {
    let is_it = |line: &str| line.ends_with(" [sh]") || line.ends_with(" usdt-detacher");
    while scratch.shell("ps -eo stat=,args=")?.lines().any(is_it) {
        std::thread::sleep(Duration::from_millis(100));
    }
    Ok(())
}

pub fn scale(scratch: &Scratch) -> Result<()> {
    heading(&["cases", "s", "peak MiB of `usdt`"]);
    let mut runs = Vec::new();
    for count in [50, 500] {
        for at in 0..count {
            let case = format!(
                "//@ expect: a:b {at}\n#include \"usdt.h\"\nint main(void) {{ USDT(a, b, {at}); }}\n"
            );
            scratch.write(&format!("{count}/{at}.c"), case)?;
        }
        wait_for_the_kernel(scratch)?;
        let script = format!(r#"exec "$USDT" test {count} --compiler gcc-12 --opt O2 {ON_HOST}"#);
        let (start, run, mut peak) =
            (Instant::now(), scratch.command(&script).stdout_null().stderr_null().start()?, 0.0);
        while run.wait_timeout(Duration::from_millis(20))?.is_none() {
            let status = std::fs::read_to_string(format!("/proc/{}/status", run.pids()[0]))
                .unwrap_or_default();
            let kibibytes = status.lines().find_map(|line| {
                line.strip_prefix("VmHWM:")?.trim().strip_suffix(" kB")?.parse::<f64>().ok()
            });
            peak = kibibytes.map_or(peak, |kibibytes| kibibytes / 1024.0);
        }
        runs.push((start.elapsed().as_secs_f64(), peak));
        println!("| {count} | {:.1} | {peak:.0} |", start.elapsed().as_secs_f64());
    }
    println!(
        "| ten times as many | {:.1}× | {:.1}× |",
        runs[1].0 / runs[0].0,
        runs[1].1 / runs[0].1
    );
    Ok(())
}
