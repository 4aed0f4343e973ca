//! Writes the gdb script for one request.

use std::fmt::Write;

use crate::model::Reads;
use crate::tracer::records::literal;
use crate::tracer::request::Request;

/// The file in a job that starts the program at this index.
pub(super) fn starter(index: usize) -> String {
    format!("start-{index}.sh")
}

/// If a child ends while gdb steps over a breakpoint, gdb reports that hit a second time. So the
/// thread goes on behind the `nop`, whose end `x` leaves in `$_`.
const SKIP_THE_NOP: &str =
    "if $is_probe\nset $is_probe = 0\nx/2i $pc\nset $pc = $_\nset $behind = $pc\nend\n";
/// Where the first process has not moved since, `continue` would pass over a second probe there.
const AFTER_A_CHILD: &str = "inferior 1\nif $pc == $behind\njump *$pc\nelse\ncontinue\nend\n";
/// gdb cannot switch back to a process that has ended while it was told of a child's end. On riscv64
/// the breakpoint is on the last system call, and gdb never resumes anything after stepping over that.
const END_ALONE: &str = "if $is_ending\nset schedule-multiple off\ndisable $at_exit\nend\n";

/// gdb stops at each hit, at each SIGTRAP of the program's own, and whenever one of its processes
/// ends. The script answers each of these until the first process has ended.
pub(super) fn script(index: usize, request: &Request<'_>) -> String {
    let (starter, seconds) = (starter(index), request.program.deadline.as_secs());
    // The last program may have left a daemon, or have been left stopped by an error.
    let mut script = format!(
        "thread apply all -s -q kill\ninferior 1\ndelete\n{}file {index}/main\nset cwd {index}\n\
         set exec-wrapper sh ../{starter} {index} {seconds}\nset schedule-multiple on\n\
         set $is_hit = 0\nset $is_probe = 0\nset $is_ending = 0\nset $behind = 0\nset $events = 0\n\
         set breakpoint pending on\nbreak _exit\nset $at_exit = $bpnum\n\
         condition $bpnum $_inferior == 1 && ($is_ending = 1, $is_hit = 1)\n",
        record(&format!("begin {index}"), ""),
    );
    // gdb disables a breakpoint whose probe is in no file that is loaded, so the script stops
    // whenever files come, and enables them all again.
    for event in ["load", "exec"] {
        let _ = writeln!(script, "catch {event}\ncondition $bpnum ($is_hit = 1)");
    }
    script += "set $is_stopping = 0\ncatch signal SIGSTOP SIGTSTP SIGTTIN SIGTTOU\n\
               condition $bpnum ($is_stopping = 1, $is_hit = 1)\n";
    let reason = "gdb lets a process run on that a signal has stopped";
    let mut actions = format!(
        "if $is_stopping\n{}loop_break\nend\n",
        record(&format!("unobserved {index} {reason}"), "")
    );
    for (watch, (probe, reads)) in request.watches.iter().enumerate() {
        // A breakpoint that may wait for a library would hide that gdb has found no such probe.
        let pending = if request.files_of(probe).all(|file| file == "main") { "off" } else { "on" };
        // A breakpoint's commands do not run inside a loop, so its condition says that it was hit.
        let _ = write!(
            script,
            "set breakpoint pending {pending}\nbreak -probe-stap {probe}\n\
             set $hit{watch} = 0\ncondition $bpnum ($hit{watch} = 1, $is_probe = 1, $is_hit = 1)\ncommands\nsilent\nend\n"
        );
        let action = action(index, watch, reads);
        let _ = write!(
            actions,
            "if $hit{watch}\nset $hit{watch} = 0\n{action}set $events = $events + 1\nend\n"
        );
    }
    if let Some(enough) = request.situation.enough_events {
        let _ = write!(actions, "if $events >= {enough}\nset $_exitcode = 0\nloop_break\nend\n");
    }
    let status = "$_isvoid($_exitcode) ? 128 + $_exitsignal : $_exitcode";
    let exit = record(&format!("exit {index} %d"), &format!(", {status}"));
    format!(
        "{script}run </dev/null >../out/{index}.stdout 2>../out/{index}.stderr\n\
         while $_thread != 0 || $_inferior != 1\n\
         if $_thread == 0\n{AFTER_A_CHILD}loop_continue\nend\n\
         if !$is_hit\nsignal SIGTRAP\nloop_continue\nend\n\
         {actions}{SKIP_THE_NOP}set $is_hit = 0\nenable\n{END_ALONE}continue\nend\nif !$is_stopping\n{exit}end\n"
    )
}

fn record(fields: &str, arguments: &str) -> String {
    format!("printf \"{}\\n\"{arguments}\n", literal(fields))
}

/// A variable must not have the name of a register, as `$a1` has on armv7 and riscv64.
fn action(request: usize, watch: usize, reads: &[Reads]) -> String {
    let (mut action, mut formats, mut words) = (String::new(), String::new(), String::new());
    for (n, reads) in reads.iter().enumerate().filter(|(_, reads)| reads.word) {
        let unless =
            if reads.is_optional { format!("$_probe_argc <= {n} ? 0 : ") } else { String::new() };
        let _ = writeln!(action, "set $word{n} = {unless}(long long) $_probe_arg{n}");
        formats += " %llx";
        let _ = write!(words, ", $word{n}");
    }
    action += &record(&format!("hit 0 {request} {watch}{formats}"), &words);
    for (n, reads) in reads.iter().enumerate() {
        let mut pointee = String::new();
        if reads.string {
            pointee += &record(&format!("str 0 {n} %s"), &format!(", (char *) $word{n}"));
        }
        for length in reads.lengths.iter().filter(|&&length| length > 0) {
            let byte = record(
                &format!("buf 0 {n} {length} \\\\x%02x"),
                &format!(", ((unsigned char *) $word{n})[$i]"),
            );
            let _ =
                write!(pointee, "set $i = 0\nwhile $i < {length}\n{byte}set $i = $i + 1\nend\n");
        }
        // A bad read would end the script, and another site may have a number in this place.
        if !pointee.is_empty() {
            let _ = write!(
                action,
                "if $word{n} >= 0x10000 && $word{n} < 0x1000000000000\n{pointee}end\n"
            );
        }
    }
    action
}
