//! What probes cost a release build, in time and in bytes.

use anyhow::Result;

use crate::peers::{Emitter, Probe};
use crate::scratch::{Scratch, heading, least};

const SITES: usize = 1000;
const DECLARED: usize = 50;
const SITES_PER_FUNCTION: usize = 10;
const EMITTERS: [Emitter; 3] = [Emitter::Ours, Emitter::Probe, Emitter::Usdt];

/// The sites take turns among `count` probes, which have two arguments each.
fn program(emitter: Emitter, sites: usize, count: usize) -> String {
    let probes: Vec<Probe<'_>> =
        (0..count).map(|at| (format!("p{at}"), vec![("u64", "id"), ("i32", "status")])).collect();
    let sites = Vec::from_iter(probes.iter().cycle().take(sites));
    let (mut functions, mut calls) = (String::new(), String::new());
    for (at, probes) in sites.chunks(SITES_PER_FUNCTION).enumerate() {
        let body: String = probes.iter().map(|probe| emitter.fire(probe) + "\n").collect();
        functions += &format!("#[inline(never)]\nfn f{at}(id: u64, status: i32) {{\n{body}}}\n");
        calls += &format!("f{at}(count as u64, count as i32);\n");
    }
    format!(
        "{}{functions}fn main() {{\nlet count = std::env::args().count();\n{calls}println!(\"hello\");\n}}\n",
        emitter.declare(&probes)
    )
}

pub fn run(scratch: &Scratch) -> Result<()> {
    let build = |emitter: Emitter, sites, probes, is_cold| {
        emitter.prepare(scratch, &program(emitter, sites, probes))?;
        if is_cold {
            scratch.shell(&format!("rm -rf {}/target", emitter.folder()))?;
        }
        scratch.seconds(&emitter.build_script())
    };
    let sizes = || least(1, &EMITTERS, |emitter| scratch.size(&emitter.program()));
    let [ours, probe] =
        least(9, &[Emitter::Ours, Emitter::Probe], |&emitter| build(emitter, 1, 1, true))?;
    let (cold, small) = ([ours, probe, build(Emitter::Usdt, 1, 1, true)?], sizes()?);
    let many = least(5, &EMITTERS, |&emitter| build(emitter, SITES, SITES, false))?;
    let large = sizes()?;
    let bytes = [0, 1, 2].map(|at| (large[at] - small[at]) / (SITES - 1) as f64);
    let declaring = [Emitter::OursDeclared, Emitter::Probe, Emitter::Usdt];
    let declared = least(5, &declaring, |&emitter| build(emitter, SITES, DECLARED, false))?;
    heading(&["", "usdt-sys", "`probe`", "`usdt`", "ours over `probe`", "`usdt` over ours"]);
    for (name, digits, [ours, probe, usdt]) in [
        ("hello world, cold, s", 2, cold),
        ("1,000 calls of 50 declared probes, s", 2, declared),
        ("1,000 sites of `probe!`, s", 2, many),
        ("bytes a site", 0, bytes),
    ] {
        println!(
            "| {name} | {ours:.digits$} | {probe:.digits$} | {usdt:.digits$} | {:.2}× | {:.1}× |",
            ours / probe,
            usdt / ours
        );
    }
    Ok(())
}
