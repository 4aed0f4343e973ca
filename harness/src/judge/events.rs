//! Compares the events that a tracer reported with those that a case expects.

use std::collections::{BTreeMap, BTreeSet};

use crate::base::origin::Origin;
use crate::case::{Directive, Kind, Value};
use crate::model::{Cause, Event, EventMismatch, Notes, Observed, ProbeName, Problem, Reads};
use crate::tracer::Watch;

/// Where Linux can map a program's memory.
const USER_ADDRESSES: std::ops::Range<u64> = 1 << 16..1 << 56;

struct Expected<'a> {
    origin: &'a Origin,
    probe: &'a ProbeName,
    values: &'a [Value],
}

fn expected<'a>(directives: &[&'a Directive]) -> Vec<Expected<'a>> {
    let expected = directives.iter().filter_map(|directive| match &directive.kind {
        Kind::Expect(probe, values) => Some(Expected { origin: &directive.origin, probe, values }),
        _ => None,
    });
    expected.collect()
}

/// Where each probe is among the expected events, in ascending order.
type Positions<'a> = BTreeMap<&'a ProbeName, Vec<usize>>;

fn positions<'a>(expected: &[Expected<'a>]) -> Positions<'a> {
    let mut positions = Positions::new();
    for (position, one) in expected.iter().enumerate() {
        positions.entry(one.probe).or_default().push(position);
    }
    positions
}

/// What a tracer must read for [`check_events`]. Probes that no `expect:` names are watched too,
/// so that their events count as extra.
pub(crate) fn watches(directives: &[&Directive], notes: &Notes) -> Vec<Watch> {
    let expected = expected(directives);
    if expected.is_empty() {
        return Vec::new();
    }
    let unattached = directives.iter().filter_map(|directive| match &directive.kind {
        Kind::Unattached(probe) => Some(probe),
        _ => None,
    });
    let (unattached, positions) = (BTreeSet::from_iter(unattached), positions(&expected));
    let is_attached = |probe: &&ProbeName| !unattached.contains(probe);
    let watch = |probe: &ProbeName| {
        let mut all: Vec<Reads> = Vec::new();
        for &position in positions.get(probe).into_iter().flatten() {
            let values = expected[position].values;
            all.resize(all.len().max(values.len()), Reads::default());
            for (reads, value) in all.iter_mut().zip(values) {
                reads.word |= *value != Value::Any;
                reads.string |= matches!(value, Value::String(_));
                reads.lengths.extend(value.pointee_size());
            }
        }
        let everywhere = notes.sites_of(probe).map(|site| site.len()).min().unwrap_or(0);
        all.iter_mut().skip(everywhere).for_each(|reads| reads.is_optional = true);
        (probe.clone(), all)
    };
    notes.specs.keys().filter(is_attached).map(watch).collect()
}

pub(crate) fn check_events(
    directives: &[&Directive],
    notes: &Notes,
    events: &[Event],
) -> Result<(), Problem> {
    let expected = expected(directives);
    let agree = |(expected, event): &(&Expected<'_>, &Event)| {
        *expected.probe == event.probe && first_wrong_argument(expected, event, notes).is_none()
    };
    let at = expected.iter().zip(events).take_while(agree).count();
    let problem = |mismatch| {
        let (expected, seen) = (expected.len(), events.len());
        Problem::new(Cause::Events { mismatch, position: at, expected, seen })
    };
    let shown =
        |event: &Event| show(event, like(&expected, &positions(&expected), at, event), notes);
    Err(match (expected.get(at), events.get(at)) {
        (None, None) => return Ok(()),
        (Some(expected), None) => {
            problem(EventMismatch::Missing).at(expected.origin).found("no further event")
        }
        (None, Some(event)) => {
            let extra = problem(EventMismatch::ExtraAtEnd).found(shown(event));
            Problem { expectation: expected.last().map(|last| last.origin.clone().into()), ..extra }
        }
        (Some(this), Some(event)) => {
            let wrong_argument =
                first_wrong_argument(this, event, notes).filter(|_| *this.probe == event.probe);
            let mismatch = match wrong_argument {
                _ if events.len() < expected.len()
                    && expected[at..].iter().any(|later| agree(&(later, event))) =>
                {
                    EventMismatch::Replaced
                }
                _ if events.len() > expected.len()
                    && events[at..].iter().any(|later| agree(&(this, later))) =>
                {
                    EventMismatch::ExtraBefore
                }
                Some(argument) => EventMismatch::WrongValue { argument },
                None => EventMismatch::OtherProbe,
            };
            problem(mismatch).at(this.origin).found(shown(event))
        }
    })
}

/// Each event as an `expect:` line would have it.
pub(crate) fn listing(directives: &[&Directive], notes: &Notes, events: &[Event]) -> Vec<String> {
    let expected = expected(directives);
    let positions = positions(&expected);
    events
        .iter()
        .enumerate()
        .map(|(at, event)| show(event, like(&expected, &positions, at, event), notes))
        .collect()
}

/// The nearest expectation for a probe tells how to show its arguments.
fn like<'a>(
    expected: &[Expected<'a>],
    positions: &Positions<'_>,
    at: usize,
    event: &Event,
) -> &'a [Value] {
    let Some(own) = positions.get(&event.probe) else { return &[] };
    let next = own.partition_point(|&position| position < at);
    expected[own[next.min(own.len() - 1)]].values
}

fn first_wrong_argument(expected: &Expected<'_>, event: &Event, notes: &Notes) -> Option<usize> {
    expected.values.iter().enumerate().position(|(index, value)| {
        let observed = event.arguments.get(index).cloned().unwrap_or_default();
        let pointee = value.pointee_size().and_then(|size| observed.bytes.get(&size));
        // A failed read gives zeros, which would match an empty value whatever the argument was.
        let is_address = observed.word.is_some_and(|word| USER_ADDRESSES.contains(&word));
        !match value {
            Value::Any => true,
            Value::Integer(value) => integers(&observed, event, index, notes).contains(value),
            Value::String(text) => is_address && observed.string.as_ref() == Some(text),
            // An empty slice may point anywhere but at null.
            Value::Bytes(bytes) if bytes.is_empty() => observed.word.is_some_and(|word| word != 0),
            Value::Bytes(bytes) => is_address && pointee == Some(bytes),
            Value::Pointee(fields) => {
                is_address && pointee.is_some_and(|pointee| fields.matches(pointee))
            }
            Value::Inline(fields) => fields.matches(&observed.value()),
        }
    })
}

/// What the tracer's 64 bits mean. The note says whether they are signed; they can mean either
/// where the sites of a probe disagree, as the tracer does not say which one fired.
fn integers(observed: &Observed, event: &Event, index: usize, notes: &Notes) -> Vec<i128> {
    let Some(word) = observed.word else { return Vec::new() };
    let signs = notes
        .sites_of(&event.probe)
        .filter_map(|site| Some(site.get(index)?.layout.is_some_and(|l| l.signed)));
    signs.map(|signed| if signed { word.cast_signed().into() } else { word.into() }).collect()
}

/// The event as an `expect:` line would have it, with arguments of the kinds in `like`.
fn show(event: &Event, like: &[Value], notes: &Notes) -> String {
    let argument = |(index, observed): (usize, &Observed)| {
        let pointee = |value: &Value| {
            value.pointee_size().and_then(|size| observed.bytes.get(&size).cloned())
        };
        let (value, Some(word)) = (like.get(index).unwrap_or(&Value::Any), observed.word) else {
            return " *".to_owned();
        };
        match value {
            Value::Inline(fields) => format!(" {}", fields.show(&observed.value())),
            Value::String(_) if word != 0 => {
                format!(" \"{}\"", observed.string.clone().unwrap_or_default().escape_ascii())
            }
            Value::Bytes(_) if word != 0 => {
                format!(" b\"{}\"", pointee(value).unwrap_or_default().escape_ascii())
            }
            Value::Pointee(fields) if word != 0 => {
                format!(" &{}", fields.show(&pointee(value).unwrap_or_default()))
            }
            _ => format!(
                " {}",
                integers(observed, event, index, notes).first().copied().unwrap_or(word.into())
            ),
        }
    };
    format!(
        "{}{}",
        event.probe,
        event.arguments.iter().enumerate().map(argument).collect::<String>()
    )
}
