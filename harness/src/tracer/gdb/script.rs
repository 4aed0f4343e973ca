//! Writes the gdb script for one request.

use std::fmt::Write;

use crate::model::Reads;
use crate::tracer::records::FENCE;
use crate::tracer::request::Request;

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

pub(super) fn heading(index: usize) -> String {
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
