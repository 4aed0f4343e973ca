//! Looks up a question's names at one site, and checks their types.

use usdt_notes::Pattern;

use super::arguments::{Argument, Type};
use super::comparing::{compare, is_some};
use super::condition::Condition;
use super::source::{Misfit, Operand, Source, source};
use super::syntax::Filter;

/// A question as the user has put it.
#[derive(Debug, Default)]
pub struct Asked {
    /// If there are none, every probe is chosen, or with a latency just its two.
    pub patterns: Vec<Pattern>,
    pub filter: Option<Filter>,
    pub summary: Summary,
    /// The names whose values make a group's key.
    pub group_by: Vec<String>,
    /// The names that the user's own action needs.
    pub bound: Vec<String>,
}

#[derive(Debug, Default)]
pub enum Summary {
    /// Each hit stands for itself.
    #[default]
    None,
    Count,
    /// Of the argument of this name.
    Histogram(String),
    /// The time between two hits with the same `keys` in one process, or without keys in one thread.
    Latency {
        start: Pattern,
        done: Pattern,
        keys: Vec<String>,
    },
}

/// Why a site is of interest.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Roles {
    pub is_start: bool,
    pub is_done: bool,
}

/// What to read at a hit of one site. In a latency, what its start lacks is read at its end, so
/// there a site may lack the filter or a part of the key.
#[derive(Clone, Debug, PartialEq)]
pub struct Plan {
    pub roles: Roles,
    pub arguments: Vec<Argument>,
    pub filter: Option<Condition<Operand>>,
    pub group_by: Vec<Option<Source>>,
    /// What the histogram is of.
    pub measured: Option<Source>,
    /// What pairs a start with its end.
    pub pair_by: Vec<Source>,
    pub bound: Vec<Source>,
}

/// The part of the question that a misfit is in.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(super) enum Part {
    Filter,
    Group(usize),
    /// One without which the site is of no use.
    Essential,
}

impl Roles {
    pub fn is_in_pair(self) -> bool {
        self.is_start || self.is_done
    }
}

impl Asked {
    /// `None` unless the probe is chosen.
    pub(super) fn roles(&self, provider: &str, name: &str) -> Option<Roles> {
        let matches = |pattern: &Pattern| pattern.matches(provider, name);
        let (is_start, is_done, is_default) = match &self.summary {
            Summary::Latency { start, done, .. } => (matches(start), matches(done), false),
            _ => (false, false, self.patterns.is_empty()),
        };
        let is_chosen = is_start || is_done || is_default || self.patterns.iter().any(matches);
        is_chosen.then_some(Roles { is_start, is_done })
    }

    pub(super) fn plan(
        &self,
        roles: Roles,
        arguments: Vec<Argument>,
    ) -> (Plan, Vec<(Part, Misfit)>) {
        let mut lookup = Lookup { arguments: &arguments, misfits: Vec::new() };
        let mut filter = self.filter.as_ref().and_then(|Filter(condition)| {
            let checked =
                condition.try_map(&mut |left, how, right| compare(&arguments, left, how, right));
            lookup.keep(Part::Filter, checked)
        });
        let groups = self.group_by.iter().enumerate();
        let group_by = groups.map(|(index, name)| lookup.find(Part::Group(index), name)).collect();
        let (mut measured, mut pair_by) = (None, Vec::new());
        match &self.summary {
            Summary::Histogram(name) => {
                measured = lookup.keep(Part::Essential, measure(&arguments, name));
                if let Some(source) = measured.clone().filter(Source::is_optional) {
                    filter =
                        Some(Condition::All(filter.into_iter().chain([is_some(source)]).collect()));
                }
            }
            Summary::Latency { keys, .. } if roles.is_in_pair() => pair_by = lookup.find_all(keys),
            _ => {}
        }
        let (bound, misfits) = (lookup.find_all(&self.bound), lookup.misfits);
        (Plan { roles, arguments, filter, group_by, measured, pair_by, bound }, misfits)
    }
}

struct Lookup<'a> {
    arguments: &'a [Argument],
    misfits: Vec<(Part, Misfit)>,
}

impl Lookup<'_> {
    fn keep<T>(&mut self, part: Part, result: Result<T, Misfit>) -> Option<T> {
        result.map_err(|misfit| self.misfits.push((part, misfit))).ok()
    }

    fn find(&mut self, part: Part, name: &str) -> Option<Source> {
        self.keep(part, source(self.arguments, name))
    }

    fn find_all(&mut self, names: &[String]) -> Vec<Source> {
        names.iter().filter_map(|name| self.find(Part::Essential, name)).collect()
    }
}

fn measure(arguments: &[Argument], name: &str) -> Result<Source, Misfit> {
    let source = source(arguments, name)?;
    match source.value_type() {
        Type::Integer | Type::Duration => Ok(source),
        other => Err(Misfit::Type(format!(
            "`{name}` is {other}, and a histogram is of whole numbers or durations; `--by {name}` counts its values"
        ))),
    }
}
