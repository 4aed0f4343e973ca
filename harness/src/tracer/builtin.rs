//! Drives the built-in tracer. It runs in a `usdt` of its own, so that it has a deadline and ends
//! with its job like any other.

use std::fmt::Write;
use std::path::Path;
use std::process::ExitStatus;

use usdt_notes::{Arch, FileBytes, Pattern, ProbeFile};
use usdt_trace::{Ending, Hit, Notice, Tracer};

use super::records::{self, FENCE};
use super::{Reads, Request, STRING_LENGTH, Trace};
use crate::arch::{is_native, platform};
use crate::error::{At, Error, Result};
use crate::files::write_file;
use crate::machine::Job;
use crate::process::Command;
use crate::{Failure, Stage};

/// The hidden subcommand of `usdt` that must call [`serve`] with its three arguments.
pub const SERVE_COMMAND: &str = "serve-harness";
/// Starts a line of the records that says what the tracer cannot do.
const REFUSAL: &str = "refused: ";

type Watches = Vec<(String, Vec<Reads>)>;

pub(super) fn prepare(job: &mut Job, usdt: Command, requests: &[&Request<'_>]) -> Result<()> {
    for (index, request) in requests.iter().enumerate() {
        let watches: Watches = request
            .watches
            .iter()
            .map(|(probe, reads)| (probe.to_string(), reads.clone()))
            .collect();
        job.add_file(&format!("{index}.json"), serde_json::to_vec(&watches).at(job.folder())?)?;
        let files = [format!("../{index}.json"), format!("../out/{index}.records")];
        let (usdt, deadline) =
            (usdt.clone().arg(SERVE_COMMAND).args(files), request.program.deadline);
        job.add_step(
            &format!("run_program {index} {} {}", deadline.as_secs(), usdt.line()),
            deadline,
        );
    }
    Ok(())
}

pub(super) fn collect(job: &Job, requests: &[&Request<'_>]) -> Vec<Result<Trace, Failure>> {
    let result = |(index, request): (usize, &&Request<'_>)| {
        let program = job.required_result(index)?;
        let Some(printed) = job.read(&format!("{index}.records")) else {
            let stage = if program.has_timed_out() { Stage::Trace } else { Stage::Setup };
            let complaint = program.complaint().unwrap_or("left no result".to_owned());
            return Err(Failure::new(stage, format!("the traced program {complaint}"))
                .found(program.printed()));
        };
        let mut output = records::parse(&printed, &[request])?;
        match output.lines.iter().find_map(|line| line.strip_prefix(REFUSAL)) {
            Some(reason) => {
                Err(Failure::new(Stage::Attach, "the built-in tracer refuses").found(reason))
            }
            None => Ok(Trace { program, events: output.events.remove(0), output: Vec::new() }),
        }
    };
    requests.iter().enumerate().map(result).collect()
}

/// Traces `program` as the file `watches` says, writes the file `records`, and returns how the
/// program ended.
pub fn serve(watches: &Path, records: &Path, program: &Path) -> Result<ExitStatus> {
    let watches: Watches =
        serde_json::from_slice(&std::fs::read(watches).at(watches)?).at(watches)?;
    let patterns = watches.iter().map(|(probe, _)| Pattern::new(probe));
    // No probe is called this, and with no pattern at all every one would be traced.
    let tracer = patterns.fold(Tracer::new().only(Pattern::new("\0")), Tracer::only);
    let mut printed = Vec::new();
    let listen = |notice: Notice<'_>| {
        match notice {
            Notice::Hit(mut hit) => report(&mut hit, &watches, &mut printed),
            // The other sites of its probe are still traced.
            Notice::Warning(text) if text.ends_with("there is no code there") => {}
            Notice::Warning(text) => {
                printed.extend(format!("{REFUSAL}{}\n", without_place(text)).bytes())
            }
            _ => {}
        }
        true
    };
    let ending = match arch_of(program)? {
        arch if is_native(arch) => tracer.spawn(std::process::Command::new(program), listen),
        arch => {
            tracer.emulate(arch, &platform(arch).sysroot(), program, listen).map(Ending::Exited)
        }
    };
    let Ending::Exited(status) = ending.map_err(|error| Error::Other(error.to_string()))? else {
        return Err(Error::Interrupted);
    };
    write_file(records, printed).map(|()| status)
}

/// The folder differs from run to run.
fn without_place(warning: &str) -> &str {
    warning.rsplit('/').next().unwrap_or(warning)
}

fn arch_of(program: &Path) -> Result<Arch> {
    let bytes = FileBytes::open(program).at(program)?;
    let arch = ProbeFile::parse(&bytes).ok().and_then(|file| file.arch());
    arch.ok_or_else(|| Error::Other(format!("{} is no program that we know", program.display())))
}

fn report(hit: &mut Hit<'_>, watches: &Watches, printed: &mut Vec<u8>) {
    let probe = format!("{}:{}", hit.provider(), hit.name());
    let Some(watch) = watches.iter().position(|(name, _)| *name == probe) else { return };
    let escaped =
        |bytes: &[u8]| bytes.iter().map(|byte| format!("\\x{byte:02x}")).collect::<String>();
    let (mut first, mut more) = (format!("hit 0 0 {watch}"), Vec::<Vec<u8>>::new());
    for (n, reads) in watches[watch].1.iter().enumerate().filter(|(_, reads)| reads.word) {
        let mut word = [0; 8];
        if let Some((layout, slot)) = hit.slot(n) {
            if let Some(reason) = &slot.lacking {
                printed.extend(format!("{REFUSAL}{probe} arg{n}: {reason}\n").bytes());
            }
            word.fill(if layout.signed && slot.bytes.last() >= Some(&0x80) { 0xff } else { 0 });
            word.iter_mut().zip(&slot.bytes).for_each(|(to, from)| *to = *from);
            more.extend(
                (slot.bytes.len() > 8)
                    .then(|| format!("all 0 {n} {}", escaped(&slot.bytes)).into()),
            );
        }
        let word = u64::from_le_bytes(word);
        let _ = write!(first, " {word:x}");
        if reads.string {
            let mut text = hit.memory(word, STRING_LENGTH - 1, true);
            text.pop_if(|last| *last == 0);
            more.push([format!("str 0 {n} ").into_bytes(), text].concat());
        }
        for &length in &reads.lengths {
            let bytes = hit.memory(word, length, false);
            more.extend(
                (!bytes.is_empty())
                    .then(|| format!("buf 0 {n} {length} {}", escaped(&bytes)).into()),
            );
        }
    }
    for record in [first.into_bytes()].into_iter().chain(more) {
        printed.extend([FENCE.as_bytes(), &record, FENCE.as_bytes(), b"\n"].concat());
    }
}
