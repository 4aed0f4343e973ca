//! What every tracer is made to print. A record is its fields between two copies of [`FENCE`], so
//! that neither a string with newlines nor the author's own output can be taken for one.
//!
//! | Record | Fields |
//! |---|---|
//! | a hit | `hit` thread request watch, then each word in hex |
//! | a string | `str` thread argument, then its bytes |
//! | part of a pointee | `buf` thread argument length, then `\xNN` for each byte |
//! | a value of over 8 bytes | `all` thread argument, then likewise |
//! | the probes are attached | `ready` |
//! | all programs have run | `done` |
//! | a program has ended | `exit` request status |
//! | the tracer cannot read a probe | `refused` request, then why |

use std::collections::HashMap;
use std::sync::LazyLock;

use regex::bytes::Regex;

use super::request::{Request, Watch};
use crate::model::{Cause, Event, Observed, Problem, TracerFault};

/// libbpf's loader has a copy of this.
pub(super) const FENCE: &str = "@5f3ac91e@";

#[derive(Debug, Default)]
pub(super) struct Records {
    pub is_ready: bool,
    pub is_done: bool,
    /// The events of each request.
    pub events: Vec<Vec<Event>>,
    pub statuses: HashMap<usize, i32>,
    /// The first refusal of each request that has one.
    pub refusals: HashMap<usize, String>,
    /// The lines that are neither records nor blank.
    pub lines: Vec<String>,
}

pub(super) fn watches_of<'a>(requests: &[&'a Request<'_>]) -> Vec<&'a [Watch]> {
    requests.iter().map(|request| &request.watches[..]).collect()
}

/// Reads what the tracer of this name has printed. `requests` has the watches of each request.
pub(super) fn parse(
    tracer: &'static str,
    stdout: &[u8],
    requests: &[&[Watch]],
) -> Result<Records, Problem> {
    static RECORD: LazyLock<Regex> = LazyLock::new(|| {
        Regex::new(&format!("(?s-u){FENCE}(.*?){FENCE}\n")).expect("the fence is plain text")
    });
    let mut reader = Reader { requests, records: Records::default(), latest: HashMap::new() };
    reader.records.events.resize(requests.len(), Vec::new());
    for record in RECORD.captures_iter(stdout) {
        reader.read(&record[1]).ok_or_else(|| {
            Problem::new(Cause::Tracer(tracer, TracerFault::UnreadableRecord))
                .found(record[1].escape_ascii().to_string())
        })?;
    }
    let rest = RECORD.replace_all(stdout, b"");
    let rest = String::from_utf8_lossy(&rest);
    let lines = rest.lines().map(str::trim).filter(|line| !line.is_empty());
    Ok(Records { lines: lines.map(str::to_owned).collect(), ..reader.records })
}

struct Reader<'a> {
    requests: &'a [&'a [Watch]],
    records: Records,
    /// Each thread's latest hit, by request and position: another thread's may come in between.
    latest: HashMap<usize, (usize, usize)>,
}

impl Reader<'_> {
    fn read(&mut self, mut record: &[u8]) -> Option<()> {
        let rest = &mut record;
        match field(rest)? {
            "ready" => self.records.is_ready = true,
            "done" => self.records.is_done = true,
            "exit" => drop(self.records.statuses.insert(number(rest)?, field(rest)?.parse().ok()?)),
            "refused" => {
                let reason = self.records.refusals.entry(number(rest)?);
                reason.or_insert_with(|| String::from_utf8_lossy(rest).into_owned());
            }
            "hit" => self.hit(rest)?,
            "str" => {
                let argument = self.argument(rest)?;
                argument.string = Some(rest.to_vec());
            }
            "buf" => {
                let argument = self.argument(rest)?;
                argument.bytes.entry(number(rest)?).or_default().extend(escaped_bytes(rest)?);
            }
            "all" => {
                let argument = self.argument(rest)?;
                argument.whole = Some(escaped_bytes(rest)?);
            }
            _ => return None,
        }
        Some(())
    }

    fn hit(&mut self, rest: &mut &[u8]) -> Option<()> {
        let (thread, request, watch) = (number(rest)?, number(rest)?, number(rest)?);
        let (probe, reads) = self.requests.get(request)?.get(watch)?;
        let mut arguments = vec![Observed::default(); reads.len()];
        for (argument, _) in arguments.iter_mut().zip(reads).filter(|(_, reads)| reads.word) {
            argument.word = Some(u64::from_str_radix(field(rest)?, 16).ok()?);
        }
        let events = &mut self.records.events[request];
        self.latest.insert(thread, (request, events.len()));
        events.push(Event { probe: probe.clone(), arguments });
        if rest.is_empty() { Some(()) } else { None }
    }

    fn argument(&mut self, rest: &mut &[u8]) -> Option<&mut Observed> {
        let &(request, position) = self.latest.get(&number(rest)?)?;
        self.records.events[request][position].arguments.get_mut(number(rest)?)
    }
}

fn field<'a>(rest: &mut &'a [u8]) -> Option<&'a str> {
    let mut parts = rest.splitn(2, |&byte| byte == b' ');
    let field = parts.next()?;
    *rest = parts.next().unwrap_or_default();
    std::str::from_utf8(field).ok()
}

fn number(rest: &mut &[u8]) -> Option<usize> {
    field(rest)?.parse().ok()
}

fn escaped_bytes(rest: &mut &[u8]) -> Option<Vec<u8>> {
    let digits = field(rest)?.strip_prefix("\\x")?.split("\\x");
    digits.map(|digits| u8::from_str_radix(digits, 16).ok()).collect()
}
