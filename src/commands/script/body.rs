//! What a clause does at one site.

use std::collections::{BTreeMap, BTreeSet};

use usdt_trace::question::{Asked, Plan, Source, Summary};

use super::lines::only_if;
use super::printing;
use super::quoting::{identifier, label};
use super::values::{Number, Values};

/// Writes bodies, and keeps what they need of the rest of the script.
pub struct Bodies<'a> {
    pub asked: &'a Asked,
    pub shows_time: bool,
    /// Whether figures are wanted in place of a drawing.
    pub shows_figures: bool,
    pub has_short_histograms: bool,
    pub action: Option<&'a str>,
    /// What the starts of a latency have of the question. The rest is read at its ends.
    pub start_has_filter: bool,
    pub start_has_key: Vec<bool>,
    /// The probe that each map is named after.
    pub map_owners: BTreeMap<String, (String, String)>,
    /// The maps that only carry values from a start to its end.
    pub scratch_maps: BTreeSet<String>,
    pub warnings: BTreeSet<String>,
}

type Written<T = Vec<String>> = Result<T, String>;

impl Bodies<'_> {
    /// The lines for a hit of `provider:name`, or why bpftrace cannot do what is asked.
    pub fn lines(
        &mut self,
        (provider, name): (&str, &str),
        plan: &Plan,
        values: &Values<'_>,
    ) -> Written {
        if plan.roles.is_in_pair() {
            return self.pair(plan, values);
        }
        let key = each(plan.group_by.iter().flatten(), values)?;
        let statements = match (&self.asked.summary, self.action, &plan.measured) {
            (_, Some(action), _) => {
                let bound = plan.bound.iter().map(|source| values.variable(source));
                let bound = self.asked.bound.iter().zip(bound.collect::<Written>()?);
                let bindings = bound.map(|(name, value)| format!("${name} = {value};"));
                bindings.chain(action.lines().map(str::to_owned)).collect()
            }
            (Summary::Histogram(of), _, Some(source)) => {
                let map = format!("{}_{}", self.map_of(provider, name), identifier(of));
                self.measure(&map, &key, &values.number(source)?, false)
            }
            (Summary::Count, ..) => {
                let map = self.map_of(provider, name);
                [format!("{} = count();", entry(&map, &key))]
                    .into_iter()
                    .chain(total(&key))
                    .collect()
            }
            _ => {
                let title = format!("{}:{}", label(provider), label(name));
                let unreadable =
                    &mut |cause| _ = self.warnings.insert(format!("{provider}:{name}: {cause}"));
                printing::statements(&title, &plan.arguments, values, self.shows_time, unreadable)
            }
        };
        let filter = plan.filter.as_ref().map(|filter| values.condition(filter)).transpose()?;
        Ok(only_if(filter, statements))
    }

    /// A name for the probe's maps that no other probe's have.
    fn map_of(&mut self, provider: &str, name: &str) -> String {
        let (mut map, probe) =
            (identifier(&format!("{provider}_{name}")), (provider.into(), name.into()));
        while *self.map_owners.entry(map.clone()).or_insert_with(|| probe.clone()) != probe {
            map.push('_');
        }
        map
    }

    /// Older versions of `max()` start from 0, so it serves only where no value is negative.
    fn measure(&self, map: &str, key: &[String], value: &Number, has_max: bool) -> Vec<String> {
        let (text, cast) = (&value.text, if value.is_signed { "(int64)" } else { "(uint64)" });
        let aggregate =
            |suffix, call: String| format!("{} = {call};", entry(&format!("{map}{suffix}"), key));
        let mut lines = if self.shows_figures {
            let greatest = has_max.then(|| aggregate("_max", format!("max({text})")));
            [aggregate("", format!("stats({text})"))].into_iter().chain(greatest).collect()
        } else if value.is_signed && !self.has_short_histograms {
            vec![aggregate("", format!("hist({text})"))]
        } else {
            // In 0.17 the last bucket ends at 4G, and any version takes 2⁶³ for negative.
            vec![
                format!("if ({text} > {cast}{}) {{", u32::MAX),
                format!(
                    "\t{}",
                    aggregate("_times_4G", format!("hist((uint64){text} / 4294967296)"))
                ),
                "} else {".to_owned(),
                format!("\t{}", aggregate("", format!("hist({text})"))),
                "}".to_owned(),
            ]
        };
        lines.extend(total(key));
        lines
    }

    fn pair(&mut self, plan: &Plan, values: &Values<'_>) -> Written {
        let pair = match &plan.pair_by[..] {
            [] => vec!["tid".to_owned()],
            // A key may be signed at one probe and unsigned at the other.
            keys => {
                let unsigned = |key: String| {
                    key.strip_prefix("(int64)").map(|rest| format!("(uint64){rest}")).unwrap_or(key)
                };
                ["pid".to_owned()]
                    .into_iter()
                    .chain(each(keys, values)?.into_iter().map(unsigned))
                    .collect()
            }
        };
        let started = entry("started", &pair);
        let saved = |index: usize| entry(&format!("saved{index}"), &pair);
        let is_saved = |index: &usize| self.start_has_key[*index];
        let saved_indexes = Vec::from_iter((0..plan.group_by.len()).filter(is_saved));
        self.scratch_maps.insert("started".into());
        self.scratch_maps.extend(saved_indexes.iter().map(|index| format!("saved{index}")));
        let own = |index: usize| match &plan.group_by[index] {
            Some(source) => match &values.key(source)?[..] {
                [only] => Ok(only.clone()),
                _ => Err(format!("`{}` is an `Option`", self.asked.group_by[index])),
            },
            None => Err(format!("it has no argument `{}`", self.asked.group_by[index])),
        };
        let saving = || {
            let keys = saved_indexes
                .iter()
                .map(|&index| Ok(format!("{} = {};", saved(index), own(index)?)));
            keys.chain([Ok(format!("{started} = nsecs;"))]).collect::<Written>()
        };
        let filter = |applies: bool| match (&plan.filter, applies && self.asked.filter.is_some()) {
            (_, false) => Ok(None),
            (Some(filter), true) => values.condition(filter).map(Some),
            (None, true) => Err("it lacks an argument of the filter".to_owned()),
        };
        let (mut ending, mut lines) = (Vec::new(), Vec::new());
        if plan.roles.is_start && plan.roles.is_done {
            // This never runs. It gives these maps their types before they are read.
            lines = only_if(Some("nsecs == 0".to_owned()), saving()?);
        }
        if plan.roles.is_done {
            let key = (0..plan.group_by.len())
                .map(|index| if is_saved(&index) { Ok(saved(index)) } else { own(index) });
            let elapsed = Number { text: "$elapsed".to_owned(), is_signed: true };
            let measured = self.measure("latency_ns", &key.collect::<Written>()?, &elapsed, true);
            ending.push(format!("$elapsed = (int64)(nsecs - {started});"));
            ending.extend(only_if(filter(!self.start_has_filter)?, measured));
        }
        let entries =
            [started.clone()].into_iter().chain(saved_indexes.iter().map(|&index| saved(index)));
        ending.extend(entries.map(|entry| format!("delete({entry});")));
        lines.extend(only_if(Some(format!("{started} != 0")), ending));
        if plan.roles.is_start {
            lines.extend(only_if(filter(self.start_has_filter)?, saving()?));
        }
        Ok(lines)
    }
}

fn each<'s>(sources: impl IntoIterator<Item = &'s Source>, values: &Values<'_>) -> Written {
    let keys = sources.into_iter().map(|source| values.key(source));
    Ok(keys.collect::<Written<Vec<_>>>()?.concat())
}

fn entry(map: &str, key: &[String]) -> String {
    if key.is_empty() { format!("@{map}") } else { format!("@{map}[{}]", key.join(", ")) }
}

/// A full map drops new keys, in 0.17 without a word. That shows beside a count of all hits.
fn total(key: &[String]) -> Option<String> {
    (!key.is_empty()).then(|| "@all = count();".to_owned())
}
