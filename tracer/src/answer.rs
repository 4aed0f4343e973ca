//! Answers a question from the hits of our own tracer. Its memory grows only with the number of keys.
//!
//! This is for the `usdt` command, and no promise to anyone else.

use std::cmp::Ordering;
use std::collections::HashMap;
use std::fmt::Write;
use std::net::IpAddr;
use std::sync::Arc;

use crate::event::{Event, Hit};
use crate::question::{
    Comparison, Histogram, Operand, Plan, Question, Source, Summary, Type, in_slot,
};
use crate::value::Value;

pub struct Answer {
    question: Arc<Question>,
    /// Whether the caller wants the hits that count, as well as their summary.
    lists_hits: bool,
    /// By their probe and key, as those print.
    groups: HashMap<String, Group>,
    /// The starts that wait for their ends, by what pairs them.
    starts: HashMap<String, Start>,
    /// How many hits are left out because a value could not be read.
    pub unreadable: u64,
    /// How many starts were followed by another before their end.
    pub overtaken: u64,
    /// How many starts still waited when it was finished.
    pub unended: u64,
    /// How many ends had no start.
    pub unstarted: u64,
}

/// The hits of one probe that have one key. For a latency, the probe is its start.
pub struct Group {
    pub provider: String,
    pub name: String,
    pub key: Vec<Value>,
    pub count: u64,
    pub histogram: Histogram,
    /// Whether the histogram is of nanoseconds.
    pub is_time: bool,
}

/// A hit that counts, or a pair of them.
pub enum Listed {
    Hit(Event),
    Span { start: Event, done: Event },
}

struct Start {
    probe: (String, String),
    time: u64,
    is_filtered: bool,
    key: Vec<Option<Value>>,
    event: Option<Event>,
}

impl Answer {
    pub fn new(question: Arc<Question>, lists_hits: bool) -> Self {
        let (groups, starts) = (HashMap::new(), HashMap::new());
        Self {
            question,
            lists_hits,
            groups,
            starts,
            unreadable: 0,
            overtaken: 0,
            unended: 0,
            unstarted: 0,
        }
    }

    /// Takes a hit from a tracer that was [asked](crate::Tracer::ask) the same question.
    pub fn take(&mut self, hit: &mut Hit<'_>, list: &mut impl FnMut(Listed)) {
        let probe = hit.probe.clone();
        let Some(plan) = &probe.plan else { return };
        if plan.roles.is_in_pair() {
            return self.take_in_pair(plan, hit, list);
        }
        if !self.passes(plan, hit) {
            return;
        }
        if self.lists_hits {
            list(Listed::Hit(hit.event()));
        }
        if matches!(self.question.asked.summary, Summary::None | Summary::Latency { .. }) {
            return;
        }
        let key = plan.group_by.iter().flatten().map(|source| read(source, hit)).collect();
        match plan.measured.as_ref().map(|source| whole_number(&read(source, hit))) {
            Some(None) => self.unreadable += 1,
            measured => {
                let is_time =
                    plan.measured.as_ref().is_some_and(|one| one.value_type() == Type::Duration);
                self.add((hit.provider(), hit.name()), key, measured.flatten()).is_time = is_time;
            }
        }
    }

    fn take_in_pair(&mut self, plan: &Plan, hit: &mut Hit<'_>, list: &mut impl FnMut(Listed)) {
        let mut pair = hit.pid.to_string();
        for source in if plan.pair_by.is_empty() { &[Source::Tid][..] } else { &plan.pair_by } {
            // An address may be a plain number at the other probe.
            let _ = match read(source, hit) {
                Value::Unknown { bytes, .. } if bytes.is_empty() => return self.unreadable += 1,
                Value::Pointer(address) => write!(pair, " {address}"),
                value => write!(pair, " {value}"),
            };
        }
        match self.starts.remove(&pair) {
            Some(start) if plan.roles.is_done => self.end(start, plan, hit, list),
            Some(start) => {
                self.overtaken += 1;
                start.event.map(Listed::Hit).into_iter().for_each(&mut *list);
            }
            None => self.unstarted += u64::from(!plan.roles.is_start),
        }
        if plan.roles.is_start && self.passes(plan, hit) {
            let start = Start {
                probe: (hit.provider().to_owned(), hit.name().to_owned()),
                time: hit.time,
                is_filtered: plan.filter.is_some(),
                key: plan.group_by.iter().map(|source| Some(read(source.as_ref()?, hit))).collect(),
                event: self.lists_hits.then(|| hit.event()),
            };
            self.starts.insert(pair, start);
        }
    }

    fn end(&mut self, start: Start, plan: &Plan, hit: &mut Hit<'_>, list: &mut impl FnMut(Listed)) {
        let needs_filter = self.question.asked.filter.is_some() && !start.is_filtered;
        if needs_filter && !self.passes(plan, hit) {
            return;
        }
        let parts = start.key.into_iter().zip(&plan.group_by);
        let key = parts.map(|(early, late)| early.or_else(|| Some(read(late.as_ref()?, hit))));
        let Some(key) =
            key.collect::<Option<_>>().filter(|_| !needs_filter || plan.filter.is_some())
        else {
            return self.unreadable += 1;
        };
        let latency = hit.time.saturating_sub(start.time);
        self.add((&start.probe.0, &start.probe.1), key, Some(latency.into())).is_time = true;
        if let Some(start) = start.event {
            list(Listed::Span { start, done: hit.event() });
        }
    }

    fn passes(&mut self, plan: &Plan, hit: &mut Hit<'_>) -> bool {
        let Some(filter) = &plan.filter else { return true };
        let holds = filter.holds(&mut |left, how, right| compare(left, how, right, hit));
        self.unreadable += u64::from(holds.is_none());
        holds == Some(true)
    }

    fn add(
        &mut self,
        (provider, name): (&str, &str),
        key: Vec<Value>,
        measured: Option<i128>,
    ) -> &mut Group {
        let mut printed = format!("{provider}:{name}");
        key.iter().for_each(|value| _ = write!(printed, " {value}"));
        let group = self.groups.entry(printed).or_insert_with(|| Group {
            provider: provider.to_owned(),
            name: name.to_owned(),
            key,
            count: 0,
            histogram: Histogram::default(),
            is_time: false,
        });
        group.count += 1;
        measured.into_iter().for_each(|value| group.histogram.add(value));
        group
    }

    /// The groups, with the greatest value or else the greatest count first. Each start that never
    /// saw its end is listed by itself.
    pub fn finish(&mut self, list: &mut impl FnMut(Listed)) -> Vec<Group> {
        self.unended = self.starts.len() as u64;
        self.starts.drain().filter_map(|(_, start)| start.event).map(Listed::Hit).for_each(list);
        let mut groups = Vec::from_iter(self.groups.drain());
        let rank = |group: &Group| (group.histogram.greatest, group.count);
        groups.sort_by(|(a, one), (b, other)| rank(other).cmp(&rank(one)).then(a.cmp(b)));
        groups.into_iter().map(|(_, group)| group).collect()
    }
}

fn read(source: &Source, hit: &mut Hit<'_>) -> Value {
    match source {
        Source::Pid => hit.pid.into(),
        Source::Tid => hit.tid.into(),
        Source::Argument(argument) => hit.value(argument),
    }
}

fn whole_number(value: &Value) -> Option<i128> {
    Some(match *value {
        Value::Int(value) => value,
        Value::Bool(value) => value.into(),
        Value::Char(value) => u32::from(value).into(),
        Value::Pointer(address) => address.into(),
        Value::Duration(duration) => duration.as_nanos().cast_signed(),
        Value::Ip(IpAddr::V4(address)) => in_slot(address),
        _ => return None,
    })
}

/// `None` if what can be read of the values does not decide it.
fn compare(left: &Operand, how: Comparison, right: &Operand, hit: &mut Hit<'_>) -> Option<bool> {
    // Text is read as far as the comparison needs, whatever is printed of it.
    let limit = hit.limit;
    if let Operand::Text(wanted) = right {
        hit.limit = wanted.len() + 1;
    }
    let asks_for_null = *right == Operand::Null;
    let [left, right] = [left, right].map(|operand| match operand {
        Operand::Source(source) => read(source, hit),
        Operand::Integer(value) => Value::Int(*value),
        Operand::Float(value) => Value::F64(*value),
        Operand::Text(bytes) => Value::Bytes(bytes.clone()),
        Operand::Null => Value::Null,
    });
    hit.limit = limit;
    let order = match (&left, &right) {
        (Value::Null, _) if asks_for_null => Some(Ordering::Equal),
        (Value::Unknown { bytes, .. }, Value::Null) if bytes.is_empty() => return None,
        (Value::Null, _) | (_, Value::Null) => None,
        (Value::Bytes(bytes), Value::Bytes(wanted)) => Some(bytes.cmp(wanted)),
        (Value::Unknown { bytes, .. }, Value::Bytes(wanted)) if !wanted.starts_with(bytes) => None,
        (_, Value::Bytes(wanted)) => Some(left.text()?.as_bytes().cmp(wanted)),
        // A number is rounded as it was when the program made an `f32` of it.
        (Value::F32(value), Value::F64(wanted)) => value.partial_cmp(&(*wanted as f32)),
        (Value::Huge(one), Value::Huge(other)) => Some(one.cmp(other)),
        (Value::Huge(_), Value::Int(_)) => Some(Ordering::Greater),
        _ => match whole_number(&left).zip(whole_number(&right)) {
            Some((one, other)) => Some(one.cmp(&other)),
            None => float(&left)?.partial_cmp(&float(&right)?),
        },
    };
    Some(how.holds(order))
}

fn float(value: &Value) -> Option<f64> {
    match *value {
        Value::F32(value) => Some(value.into()),
        Value::F64(value) => Some(value),
        Value::Huge(value) => Some(value as f64),
        _ => whole_number(value).map(|value| value as f64),
    }
}
