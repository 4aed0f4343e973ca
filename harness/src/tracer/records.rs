//! What every tracer is made to print. A record is its fields between two copies of [`FENCE`], so
//! that neither a string with newlines nor the author's own output can be taken for one. The fence
//! holds a tab, which scripts spell `\t`, so a tracer that quotes its script prints no fence.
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
//! | what follows is about this request | `begin` request |
//! | the tracer cannot read a probe | `refused` request, then why |
//! | the tracer cannot follow the program | `unobserved` request, then why |
//! | something else is in doubt | `warning` request, then what |
//! | events were lost | `lost` |

use std::collections::HashMap;
use std::sync::LazyLock;

use regex::bytes::Regex;

use super::request::{Request, Watch};
use crate::model::{Cause, Event, Observed, Problem, TracerFault};

/// libbpf's loader has a copy of this.
const FENCE: &str = "@5f3ac91e\t@";

/// The bytes of one record, without the newline that must follow.
pub(super) fn record(fields: impl AsRef<[u8]>) -> Vec<u8> {
    [FENCE.as_bytes(), fields.as_ref(), FENCE.as_bytes()].concat()
}

/// A record as the contents of a string literal in a script.
pub(super) fn literal(fields: &str) -> String {
    let fence = FENCE.escape_default();
    format!("{fence}{fields}{fence}")
}

#[derive(Debug, Default)]
pub(super) struct Records {
    pub is_ready: bool,
    pub is_done: bool,
    pub has_lost_events: bool,
    pub requests: Vec<RequestRecords>,
    /// All that is no record.
    pub text: String,
}

#[derive(Clone, Debug, Default)]
pub(super) struct RequestRecords {
    pub events: Vec<Event>,
    pub status: Option<i32>,
    pub refusal: Option<String>,
    pub unobserved: Option<String>,
    pub warnings: Vec<String>,
    /// The part of [`Records::text`] that follows its `begin`, if it has one.
    pub text: Option<String>,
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
    let records =
        Records { requests: vec![Default::default(); requests.len()], ..Records::default() };
    let mut reader = Reader { watches: requests, records, begun: None, latest: HashMap::new() };
    let mut end = 0;
    for found in RECORD.captures_iter(stdout) {
        let whole = found.get_match();
        reader.keep_text(&stdout[end..whole.start()]);
        end = whole.end();
        reader.read(&found[1]).ok_or_else(|| {
            Problem::new(Cause::Tracer(tracer, TracerFault::UnreadableRecord))
                .found(found[1].escape_ascii().to_string())
        })?;
    }
    reader.keep_text(&stdout[end..]);
    Ok(reader.records)
}

/// The lines of `text` that are not blank, trimmed.
pub(super) fn lines_of(text: &str) -> impl Iterator<Item = &str> {
    text.lines().map(str::trim).filter(|line| !line.is_empty())
}

struct Reader<'a> {
    watches: &'a [&'a [Watch]],
    records: Records,
    /// The request of the latest `begin`.
    begun: Option<usize>,
    /// Each thread's latest hit, by request and position: another thread's may come in between.
    latest: HashMap<usize, (usize, usize)>,
}

impl Reader<'_> {
    fn keep_text(&mut self, bytes: &[u8]) {
        let text = String::from_utf8_lossy(bytes);
        self.records.text += &text;
        if let Some(request) = self.begun {
            *self.records.requests[request].text.get_or_insert_default() += &text;
        }
    }

    fn read(&mut self, mut record: &[u8]) -> Option<()> {
        let (rest, text) = (&mut record, |rest: &[u8]| String::from_utf8_lossy(rest).into_owned());
        match field(rest)? {
            "ready" => self.records.is_ready = true,
            "done" => self.records.is_done = true,
            "lost" => self.records.has_lost_events = true,
            "begin" => self.begun = Some(number(rest).filter(|&at| at < self.watches.len())?),
            "hit" => self.hit(rest)?,
            kind @ ("exit" | "refused" | "unobserved" | "warning") => {
                let request = self.records.requests.get_mut(number(rest)?)?;
                match kind {
                    "exit" => request.status = Some(field(rest)?.parse().ok()?),
                    "refused" => drop(request.refusal.get_or_insert(text(rest))),
                    "unobserved" => drop(request.unobserved.get_or_insert(text(rest))),
                    _ => request.warnings.push(text(rest)),
                }
            }
            kind @ ("str" | "buf" | "all") => {
                let argument = self.argument(rest)?;
                match kind {
                    "str" => argument.string = Some(rest.to_vec()),
                    "buf" => {
                        argument
                            .bytes
                            .entry(number(rest)?)
                            .or_default()
                            .extend(escaped_bytes(rest)?);
                    }
                    _ => argument.whole = Some(escaped_bytes(rest)?),
                }
            }
            _ => return None,
        }
        Some(())
    }

    fn hit(&mut self, rest: &mut &[u8]) -> Option<()> {
        let (thread, request, watch) = (number(rest)?, number(rest)?, number(rest)?);
        let (probe, reads) = self.watches.get(request)?.get(watch)?;
        let mut arguments = vec![Observed::default(); reads.len()];
        for (argument, _) in arguments.iter_mut().zip(reads).filter(|(_, reads)| reads.word) {
            argument.word = Some(u64::from_str_radix(field(rest)?, 16).ok()?);
        }
        let events = &mut self.records.requests[request].events;
        self.latest.insert(thread, (request, events.len()));
        events.push(Event { probe: probe.clone(), arguments });
        if rest.is_empty() { Some(()) } else { None }
    }

    fn argument(&mut self, rest: &mut &[u8]) -> Option<&mut Observed> {
        let &(request, position) = self.latest.get(&number(rest)?)?;
        self.records.requests[request].events[position].arguments.get_mut(number(rest)?)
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

#[cfg(test)]
mod tests {
    use super::*;
    use crate::model::Reads;

    /// Reads `text`, in which `<` and `>` stand for fences, for two requests that each watch a
    /// probe of which the first argument is read and the second is not.
    fn read(text: &str) -> Result<Records, Problem> {
        let reads = vec![Reads { word: true, ..Reads::default() }, Reads::default()];
        let watches = [("a:b".parse().unwrap(), reads)];
        let text = text.replace('>', "<\n").replace('<', FENCE);
        parse("tracer", text.as_bytes(), &[&watches, &watches])
    }

    #[test]
    fn parts_of_a_hit_find_it_by_their_thread() {
        let text = "<hit 7 0 0 ff><hit 8 1 0 1><str 7 0 a\nb><buf 8 0 2 \\x01><buf 8 0 2 \\x02>";
        let [first, second] = read(text).unwrap().requests.try_into().unwrap();
        let (first, second) = (&first.events[0].arguments, &second.events[0].arguments);
        assert_eq!((first[0].word, first[1].word), (Some(255), None));
        assert_eq!(first[0].string.as_deref(), Some(&b"a\nb"[..]));
        assert_eq!(second[0].bytes[&2], [1, 2]);
    }

    #[test]
    fn text_goes_to_the_request_that_has_begun() {
        let records = read("banner\n<begin 1>an <exit 1 3>error\n").unwrap();
        assert_eq!(records.text, "banner\nan error\n");
        assert_eq!(records.requests[0].text, None);
        assert_eq!(records.requests[1].text.as_deref(), Some("an error\n"));
        assert_eq!(records.requests[1].status, Some(3));
    }

    #[test]
    fn a_quoted_script_holds_no_record() {
        let quoted = format!("{0}\nprintf(\"{0}\");\n", literal("ready"));
        let records = read(&quoted).unwrap();
        assert!(!records.is_ready && records.text == quoted);
        assert!(read("<ready>").unwrap().is_ready);
    }

    #[test]
    fn a_record_that_fits_no_request_is_an_error() {
        for text in [
            "<hit 0 2 0 1>",
            "<hit 0 0 1 1>",
            "<hit 0 0 0>",
            "<hit 0 0 0 1 2>",
            "<str 0 0 a>",
            "<begin 2>",
            "<x>",
        ] {
            let cause = read(text).unwrap_err().cause;
            assert_eq!(cause, Cause::Tracer("tracer", TracerFault::UnreadableRecord), "{text}");
        }
    }
}
