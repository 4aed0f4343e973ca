//! Writes the bpftrace script for a batch of requests.

use std::fmt::Write;

use crate::model::{Clause, ProbeName, Reads};
use crate::tracer::listening::{STOP_PROBE, must_exit};
use crate::tracer::records::literal;
use crate::tracer::request::{Request, STRING_LENGTH};

/// This is within what `buf()` takes by default in every version.
const CHUNK: usize = 32;

pub(super) fn script(requests: &[&Request<'_>]) -> String {
    let (mut definitions, mut probes) = (String::new(), String::new());
    for (index, request) in requests.iter().enumerate() {
        let attach_points = |names: &[ProbeName]| {
            let files = |name| request.files_of(name).map(move |file| (file, name));
            let points = names
                .iter()
                .flat_map(files)
                .map(|(file, name)| format!("usdt:./{index}/{file}:{name}"));
            points.collect::<Vec<_>>()
        };
        for (watch, (probe, reads)) in request.watches.iter().enumerate() {
            // Each file gets a clause, as old versions take the first one's arguments for all.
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
    let exit = if must_exit(requests) { "\texit();\n" } else { "" };
    format!(
        "{definitions}BEGIN {{\n{}}}\nusdt:./stop:{provider}:{name} {{\n{}{exit}}}\n{probes}",
        mark("ready"),
        mark("done"),
    )
}

fn record(fields: &str, arguments: &str) -> String {
    format!("\tprintf(\"{}\\n\"{arguments});\n", literal(fields))
}

/// Older versions flush an output file after `print`, and not after `printf`.
fn mark(name: &str) -> String {
    format!("\tprint(\"{}\");\n", literal(name))
}

/// The request that a line of `script` serves, counted from 1, unless it serves them all.
pub(super) fn request_at(script: &str, line: usize) -> Option<usize> {
    let attach_points = script.lines().take(line).filter_map(|line| line.strip_prefix("usdt:./"));
    attach_points.last()?.split_once('/')?.0.parse().ok()
}

fn action(request: usize, watch: usize, reads: &[Reads]) -> String {
    // Words go as `%llx`, because versions differ in how they print negative numbers and null pointers.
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
