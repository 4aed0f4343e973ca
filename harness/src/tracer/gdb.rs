//! Drives gdb, with a breakpoint on each probe. It needs no Python.

use std::fmt::Write;
use std::time::Duration;

use super::records::{self, FENCE};
use super::{Reads, Request, Trace};
use crate::error::Result;
use crate::machine::{Job, Ran};
use crate::process::Command;
use crate::text::abridged;
use crate::{Failure, Stage};

const SETTINGS: [&str; 8] = [
    "set language c",
    "set auto-load off",
    "set print thread-events off",
    "set print elements 63",
    "set debug-file-directory",
    "handle all nostop noprint pass",
    "set disable-randomization off",
    "unset environment",
];

pub(super) fn prepare(
    job: &mut Job,
    gdb: Command,
    requests: &[&Request<'_>],
    limit: Duration,
) -> Result<()> {
    let mut gdb =
        gdb.args(["--batch", "--nx"]).args(SETTINGS.iter().flat_map(|line| ["-iex", line]));
    for (index, request) in requests.iter().enumerate() {
        // An error ends only the file that it is in.
        job.add_file(&format!("{index}.gdb"), script(index, request))?;
        gdb = gdb.args(["-ex".to_owned(), format!("source {index}.gdb")]);
    }
    let (seconds, gdb) = (limit.as_secs(), gdb.line());
    let step = format!(
        "(ulimit -f 32768; settle \"$timeout\" --foreground -s KILL {seconds} {gdb}) \
         </dev/null >out/tracer.stdout 2>&1; echo $? >out/tracer.status; : >out/tracer.stderr"
    );
    job.add_step(&step, limit);
    Ok(())
}

pub(super) fn script(index: usize, request: &Request<'_>) -> String {
    let mut script =
        format!("echo {}\\n\ndelete\nfile {index}/main\nset cwd {index}\n", heading(index));
    for (watch, (probe, reads)) in request.watches.iter().enumerate() {
        // A breakpoint that may wait for a library would hide that gdb has found no such probe.
        let pending = if request.files_of(probe).all(|file| file == "main") { "off" } else { "on" };
        let _ = writeln!(script, "set breakpoint pending {pending}");
        let action = action(index, watch, reads);
        let _ =
            write!(script, "break -probe-stap {probe}\ncommands\nsilent\n{action}continue\nend\n");
    }
    let status = "$_isvoid($_exitcode) ? 128 + $_exitsignal : $_exitcode";
    script += &format!("run </dev/null >../out/{index}.stdout 2>../out/{index}.stderr\n");
    script + &record(&format!("exit {index} %d"), &format!(", {status}"))
}

fn heading(index: usize) -> String {
    format!("program {index}")
}

fn record(fields: &str, arguments: &str) -> String {
    format!("printf \"{FENCE}{fields}{FENCE}\\n\"{arguments}\n")
}

fn action(request: usize, watch: usize, reads: &[Reads]) -> String {
    let (mut action, mut formats, mut words) = (String::new(), String::new(), String::new());
    for (n, reads) in reads.iter().enumerate().filter(|(_, reads)| reads.word) {
        let unless =
            if reads.is_optional { format!("$_probe_argc <= {n} ? 0 : ") } else { String::new() };
        let _ = writeln!(action, "set $a{n} = {unless}(long long) $_probe_arg{n}");
        formats += " %llx";
        let _ = write!(words, ", $a{n}");
    }
    action += &record(&format!("hit 0 {request} {watch}{formats}"), &words);
    for (n, reads) in reads.iter().enumerate() {
        let mut pointee = String::new();
        if reads.string {
            pointee += &record(&format!("str 0 {n} %s"), &format!(", (char *) $a{n}"));
        }
        for length in reads.lengths.iter().filter(|&&length| length > 0) {
            let byte = record(
                &format!("buf 0 {n} {length} \\\\x%02x"),
                &format!(", ((unsigned char *) $a{n})[$i]"),
            );
            let _ =
                write!(pointee, "set $i = 0\nwhile $i < {length}\n{byte}set $i = $i + 1\nend\n");
        }
        // A bad read would end the script, and another site may have a number in this place.
        if !pointee.is_empty() {
            let _ =
                write!(action, "if $a{n} >= 0x10000 && $a{n} < 0x1000000000000\n{pointee}end\n");
        }
    }
    action
}

pub(super) fn collect(
    job: &Job,
    requests: &[&Request<'_>],
) -> Result<Vec<Result<Trace, Failure>>, Failure> {
    let gdb = job.required_result("tracer")?;
    let output = records::parse(&gdb.stdout, requests)?;
    // The status is 1 if the last script had an error, which is that request's own affair.
    if !output.lines.contains(&heading(0)) {
        return Err(Failure::new(Stage::Setup, "gdb does not start").found(gdb.printed()));
    }
    if let Some(complaint) = gdb.complaint().filter(|_| gdb.status != 1) {
        let said = abridged(&output.lines.join("\n"));
        return Err(Failure::new(Stage::Trace, format!("gdb {complaint}")).found(said));
    }
    let result = |(index, events): (usize, Vec<_>)| {
        let lines = output.lines.iter().skip_while(|line| **line != heading(index)).skip(1);
        let is_chatter = |line: &str| {
            line.starts_with(['[', '0'])
                || line.starts_with("Breakpoint")
                || line.contains("thread_db")
        };
        let said =
            lines.take_while(|line| **line != heading(index + 1)).filter(|line| !is_chatter(line));
        // The script's number depends on the batch.
        let said: Vec<_> =
            said.filter(|line| !line.ends_with("in sourced command file:")).cloned().collect();
        let &status = output.statuses.get(&index).ok_or_else(|| {
            Failure::new(Stage::Attach, "gdb stopped with an error")
                .found(abridged(&said.join("\n")))
        })?;
        let printed = |stream| job.read(&format!("{index}.{stream}")).unwrap_or_default();
        let stderr = String::from_utf8_lossy(&printed("stderr")).into_owned();
        Ok(Trace {
            program: Ran { status, stdout: printed("stdout"), stderr },
            events,
            output: Vec::new(),
        })
    };
    Ok(output.events.iter().cloned().enumerate().map(result).collect())
}
