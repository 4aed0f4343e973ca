//! Writes the bpftrace script for a batch of requests.
//!
//! Each `printf` gives one record: its fields between two copies of [`FENCE`], so that neither a
//! string with newlines nor the author's own output can be taken for another.
//!
//! | Record | Fields |
//! |---|---|
//! | a hit | `hit` thread request watch, then each word in hex |
//! | a string | `str` thread argument, then its bytes |
//! | part of a pointee | `buf` thread argument length, then `\xNN` for each byte |

use std::fmt::Write;

use crate::case::{Clause, ProbeName};
use crate::tracer::{Reads, Request};

pub(super) const FENCE: &str = "@5f3ac91e@";
/// `session.sh` looks for this, with the fence's `@` on each side.
pub(super) const READY: &str = "ready";
pub(super) const DONE: &str = "done";
pub(super) const STOP_PROBE: (&str, &str, &str) = ("harness", "stop", "");
/// Within what `buf()` takes by default in every version.
const CHUNK: usize = 32;

/// Newer versions reserve a KiB a string by default, and then lose events sooner.
const STRING_LENGTH: usize = 64;

pub(super) fn script(requests: &[&Request<'_>]) -> String {
    let (mut definitions, mut probes) = (String::new(), String::new());
    for (index, request) in requests.iter().enumerate() {
        let attach_points = |names: &[ProbeName]| {
            let files =
                |name| request.files.get(name).into_iter().flatten().map(move |file| (file, name));
            let points = names
                .iter()
                .flat_map(files)
                .map(|(file, name)| format!("usdt:./{index}/{file}:{name}"));
            points.collect::<Vec<_>>()
        };
        for (watch, (probe, reads)) in request.watches.iter().enumerate() {
            // A clause for each file, as old versions take the first one's arguments for all.
            for point in attach_points(std::slice::from_ref(probe)) {
                let _ = writeln!(probes, "{point} {{\n{}}}", action(index, watch, reads));
            }
        }
        for clause in &request.clauses {
            let _ = match clause {
                // The last of several must end in `;`, and the author may have left it out.
                Clause::Definition(text) => {
                    writeln!(definitions, "{};", text.trim_end_matches(';'))
                }
                Clause::End(text) => writeln!(probes, "{text}"),
                Clause::Probes(names, body) => attach_points(names)
                    .iter()
                    .try_for_each(|point| writeln!(probes, "{point} {body}")),
            };
        }
    }
    let (provider, name, _) = STOP_PROBE;
    format!(
        "{definitions}BEGIN {{\n{}}}\nusdt:./stop:{provider}:{name} {{\n{}\texit();\n}}\n{probes}",
        record(READY, ""),
        record(DONE, ""),
    )
}

fn record(fields: &str, arguments: &str) -> String {
    format!("\tprintf(\"{FENCE}{fields}{FENCE}\\n\"{arguments});\n")
}

fn action(request: usize, watch: usize, reads: &[Reads]) -> String {
    // `%llx`, because versions differ in how they print negative numbers and null pointers.
    let words = reads.iter().enumerate().filter(|(_, reads)| reads.word);
    let (formats, arguments): (String, String) =
        words.map(|(n, _)| (" %llx", format!(", arg{n}"))).unzip();
    let mut action =
        record(&format!("hit %d {request} {watch}{formats}"), &format!(", tid{arguments}"));
    for (n, reads) in reads.iter().enumerate() {
        if reads.string {
            action +=
                &record(&format!("str %d {n} %s"), &format!(", tid, str(arg{n}, {STRING_LENGTH})"));
        }
        for &length in &reads.lengths {
            for start in (0..length).step_by(CHUNK) {
                let part = format!(", tid, buf(arg{n} + {start}, {})", CHUNK.min(length - start));
                action += &record(&format!("buf %d {n} {length} %rx"), &part);
            }
        }
    }
    action
}
