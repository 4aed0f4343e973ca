//! Reads the records that `script.rs` has bpftrace print on standard output.

use std::collections::HashMap;

use regex::bytes::Regex;

use super::script::{DONE, FENCE, READY};
use crate::tracer::{Event, Observed, Request};

#[derive(Debug, Default)]
pub(super) struct Output {
    pub is_ready: bool,
    pub is_done: bool,
    /// For each request.
    pub events: Vec<Vec<Event>>,
    /// The lines that are neither records nor blank.
    pub lines: Vec<String>,
}

/// Fails with the record that makes no sense.
pub(super) fn parse(stdout: &[u8], requests: &[&Request<'_>]) -> Result<Output, String> {
    let records =
        Regex::new(&format!("(?s-u){FENCE}(.*?){FENCE}\n")).expect("the fence is plain text");
    let mut reader = Reader { requests, output: Output::default(), latest: HashMap::new() };
    reader.output.events.resize(requests.len(), Vec::new());
    for record in records.captures_iter(stdout) {
        reader.read(&record[1]).ok_or_else(|| record[1].escape_ascii().to_string())?;
    }
    let rest = records.replace_all(stdout, b"");
    let rest = String::from_utf8_lossy(&rest);
    let lines = rest.lines().map(str::trim).filter(|line| !line.is_empty());
    Ok(Output { lines: lines.map(str::to_owned).collect(), ..reader.output })
}

struct Reader<'a> {
    requests: &'a [&'a Request<'a>],
    output: Output,
    /// Each thread's latest hit, by request and position: another thread's may come in between.
    latest: HashMap<usize, (usize, usize)>,
}

impl Reader<'_> {
    fn read(&mut self, mut record: &[u8]) -> Option<()> {
        let rest = &mut record;
        match field(rest)? {
            READY => self.output.is_ready = true,
            DONE => self.output.is_done = true,
            "hit" => self.hit(rest)?,
            "str" => {
                let argument = self.argument(rest)?;
                argument.string = Some(rest.to_vec());
            }
            "buf" => {
                let bytes = self.argument(rest)?.bytes.entry(number(rest)?).or_default();
                for digits in field(rest)?.strip_prefix("\\x")?.split("\\x") {
                    bytes.push(u8::from_str_radix(digits, 16).ok()?);
                }
            }
            _ => return None,
        }
        Some(())
    }

    fn hit(&mut self, rest: &mut &[u8]) -> Option<()> {
        let (thread, request, watch) = (number(rest)?, number(rest)?, number(rest)?);
        let (probe, reads) = self.requests.get(request)?.watches.get(watch)?;
        let mut arguments = vec![Observed::default(); reads.len()];
        for (argument, _) in arguments.iter_mut().zip(reads).filter(|(_, reads)| reads.word) {
            argument.word = Some(u64::from_str_radix(field(rest)?, 16).ok()?);
        }
        let events = &mut self.output.events[request];
        self.latest.insert(thread, (request, events.len()));
        events.push(Event { probe: probe.clone(), arguments });
        rest.is_empty().then_some(())
    }

    fn argument(&mut self, rest: &mut &[u8]) -> Option<&mut Observed> {
        let &(request, position) = self.latest.get(&number(rest)?)?;
        self.output.events[request][position].arguments.get_mut(number(rest)?)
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
