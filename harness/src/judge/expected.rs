//! The `expect:` lines of a cell in terms of slots, and whether an event meets one.

use crate::base::origin::Origin;
use crate::base::text::unknown;
use crate::case::{Directive, Expectation, Kind, Order, Value, Values, slot_values};
use crate::model::{Abi, Argument, Cause, Event, Notes, Observed, ProbeName, Problem};

/// Where Linux can map a program's memory.
const USER_ADDRESSES: std::ops::Range<u64> = 1 << 16..1 << 56;

pub(super) struct Expected<'a> {
    pub origin: &'a Origin,
    pub probe: &'a ProbeName,
    pub values: Vec<Value>,
    pub count: usize,
    /// Lines with the same number here may be met in any order.
    pub group: Option<usize>,
    /// The probe's arguments, if the line goes by name.
    pub arguments: Option<&'a [Argument]>,
}

pub(super) fn expected<'a>(
    directives: &[&'a Directive],
    notes: &'a Notes,
) -> Result<Vec<Expected<'a>>, Problem> {
    let (mut all, mut group) = (Vec::new(), None);
    for (position, Directive { origin, kind, .. }) in directives.iter().enumerate() {
        match kind {
            Kind::Order(order) => group = (*order == Order::Any).then_some(position),
            Kind::Expect(expectation) => {
                let (probe, count) = (&expectation.probe, expectation.count);
                let (values, arguments) = match by_slot(expectation, notes) {
                    Some(values) => {
                        (values.iter().map(|one| one.laid_out(notes.abi)).collect(), None)
                    }
                    None => by_name(expectation, notes)
                        .map(|(values, arguments)| (values, Some(arguments)))
                        .map_err(|problem| problem.at(origin))?,
                };
                all.push(Expected { origin, probe, values, count, group, arguments });
            }
            _ => {}
        }
    }
    Ok(all)
}

/// The line's values, unless it goes by name. With no values, it does so if the probe has names.
pub(super) fn by_slot<'a>(expectation: &'a Expectation, notes: &Notes) -> Option<&'a [Value]> {
    let Values::BySlot(values) = &expectation.values else { return None };
    let mut arguments = notes.signatures.get(&expectation.probe).into_iter().flatten().flatten();
    (!values.is_empty() || arguments.all(|argument| argument.name.is_none())).then_some(values)
}

fn by_name<'a>(
    Expectation { probe, values, .. }: &Expectation,
    notes: &'a Notes,
) -> Result<(Vec<Value>, &'a [Argument]), Problem> {
    let absent = || Problem::new(Cause::NoSuchProbe(probe.to_string()));
    let signatures = notes.signatures.get(probe).ok_or_else(absent)?;
    let misfit = |why: String| {
        let found = signatures.iter().map(|arguments| signature(probe, arguments));
        Problem::new(Cause::WrongArgument(probe.clone(), why))
            .found(Vec::from_iter(found).join("\n"))
    };
    let named = if let Values::ByName(named) = values { &named[..] } else { &[] };
    let first = lay_out(named, &signatures[0], notes.abi).map_err(misfit)?;
    for arguments in &signatures[1..] {
        // A tracer does not say which site fired.
        if lay_out(named, arguments, notes.abi).map_err(misfit)? != first {
            return Err(misfit("its sites have these arguments in different ways".to_owned()));
        }
    }
    Ok((first, &signatures[0]))
}

fn signature(probe: &ProbeName, arguments: &[Argument]) -> String {
    let each = arguments.iter().map(|one| format!("{}: {}", one.label(), one.type_name));
    format!("{probe}({})", Vec::from_iter(each).join(", "))
}

/// A value for each slot up to the last that is read.
fn lay_out(
    named: &[(Option<String>, String)],
    all: &[Argument],
    abi: Abi,
) -> Result<Vec<Value>, String> {
    let mut nameless = all.iter().filter(|argument| argument.name.is_none());
    let (mut values, mut given) = (Vec::new(), Vec::new());
    for (name, text) in named {
        let argument = match name {
            Some(name) => argument_named(name, all)?,
            None => nameless.next().ok_or(format!("`{text}` needs the name of an argument"))?,
        };
        let label = argument.label();
        if given.contains(&argument.first_slot) {
            return Err(format!("`{label}` is given twice"));
        }
        given.push(argument.first_slot);
        let own =
            slot_values(text, argument, abi).map_err(|why| format!("for `{label}`, {why}"))?;
        values.resize(values.len().max(argument.slots().end), Value::Any);
        values.splice(argument.slots(), own);
    }
    while values.pop_if(|last| *last == Value::Any).is_some() {}
    Ok(values)
}

fn argument_named<'a>(name: &str, all: &'a [Argument]) -> Result<&'a Argument, String> {
    let mut by_name = all.iter().filter(|argument| argument.name.as_deref() == Some(name));
    let by_slot = || all.iter().find(|argument| format!("arg{}", argument.first_slot) == name);
    let found = by_name.next().or_else(by_slot).ok_or_else(|| {
        let labels = Vec::from_iter(all.iter().map(Argument::label));
        unknown("argument", name, labels.iter().map(String::as_str))
    })?;
    match by_name.next() {
        Some(_) => Err(format!("several arguments are called `{name}`; write `argN=`")),
        None => Ok(found),
    }
}

impl Expected<'_> {
    pub fn is_met_by(&self, event: &Event, notes: &Notes) -> bool {
        *self.probe == event.probe && self.wrong_slots(event, notes).next().is_none()
    }

    /// What a message calls the argument that has this slot.
    pub fn label(&self, slot: usize) -> String {
        let mut arguments = self.arguments.into_iter().flatten();
        match arguments.find(|argument| argument.slots().contains(&slot)) {
            Some(argument) => format!("`{}`", argument.label()),
            None => format!("arg{slot}"),
        }
    }

    pub fn wrong_slots(&self, event: &Event, notes: &Notes) -> impl Iterator<Item = usize> {
        (0..self.values.len()).filter(|&slot| !holds(&self.values[slot], event, slot, notes))
    }
}

fn holds(value: &Value, event: &Event, slot: usize, notes: &Notes) -> bool {
    let unread = Observed::default();
    let observed = event.arguments.get(slot).unwrap_or(&unread);
    let pointee = value.pointee_size().and_then(|size| observed.bytes.get(&size));
    // A failed read gives zeros, which would match an empty value whatever the argument was.
    let is_address = observed.word.is_some_and(|word| is_user_address(word, notes.abi));
    match value {
        Value::Any => true,
        Value::Integer(value) => integers(event, slot, notes).contains(value),
        Value::String(text) => is_address && observed.string.as_ref() == Some(text),
        // An empty slice may point anywhere but at null.
        Value::Bytes(bytes) if bytes.is_empty() => observed.word.is_some_and(|word| word != 0),
        Value::Bytes(bytes) => is_address && pointee == Some(bytes),
        Value::Pointee(fields) => is_address && pointee.is_some_and(|bytes| fields.matches(bytes)),
        Value::Inline(fields) => fields.matches(&fields.bytes_of(observed)),
    }
}

fn is_user_address(word: u64, abi: Abi) -> bool {
    // An address that a 32-bit program has cast to `long` may be negative.
    let address = match i32::try_from(word.cast_signed()) {
        Ok(narrow) if abi.word_size() == 4 => narrow.cast_unsigned().into(),
        _ => word,
    };
    USER_ADDRESSES.contains(&address)
}

/// What the tracer's 64 bits mean. The note says whether they are signed; they can mean either
/// where the sites of a probe disagree, as the tracer does not say which one fired.
pub(super) fn integers(event: &Event, slot: usize, notes: &Notes) -> Vec<i128> {
    let Some(word) = event.arguments.get(slot).and_then(|one| one.word) else { return Vec::new() };
    let signs = notes
        .sites_of(&event.probe)
        .filter_map(|site| Some(site.get(slot)?.layout.is_some_and(|l| l.signed)));
    signs.map(|signed| if signed { word.cast_signed().into() } else { word.into() }).collect()
}
