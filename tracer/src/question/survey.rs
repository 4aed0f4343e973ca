//! Gathers what the sites make of a question, and says why it cannot be answered.

use std::collections::{BTreeMap, BTreeSet};

use usdt_notes::{Pattern, RUNTIME_PROVIDERS, Site};

use super::arguments::{Argument, Typing, slot_named};
use super::plan::{Asked, Part, Plan, Roles, Summary};
use super::source::Misfit;

/// A message lists at most this many names.
const MOST_LISTED: usize = 8;

/// Why a question cannot be answered.
#[derive(Debug)]
pub struct Fault {
    pub message: String,
    /// Whether the chosen probes are there and do not fit. Otherwise they may yet be loaded.
    pub is_misfit: bool,
}

#[derive(Debug, Default)]
pub(super) struct Survey {
    pub doubts: BTreeSet<String>,
    pub used_hints: BTreeSet<usize>,
    /// Every probe, chosen or not.
    probes: BTreeSet<(String, String)>,
    /// The names of the chosen probes' arguments.
    names: BTreeSet<String>,
    /// Whether the question has been planned for one that is not the C runtime's.
    has_own_probe: bool,
    has_plan: bool,
    has_start: bool,
    has_done: bool,
    /// The parts that a start or an end can serve.
    served: BTreeSet<Part>,
    /// The probes that have each misfit.
    misfits: BTreeMap<(Part, Misfit), BTreeSet<String>>,
    /// The probes that are left out, and why, until the user has been told.
    left_out: BTreeMap<Misfit, BTreeSet<String>>,
    told: BTreeSet<String>,
}

impl Survey {
    pub fn meet(&mut self, asked: &Asked, site: &Site<'_>) -> Option<Roles> {
        self.probes.insert((site.provider.to_owned(), site.name.to_owned()));
        asked.roles(site.provider, site.name)
    }

    /// Returns the plan, unless the site has to be left out.
    pub fn record(
        &mut self,
        asked: &Asked,
        site: &Site<'_>,
        plan: Plan,
        mut misfits: Vec<(Part, Misfit)>,
    ) -> Option<Plan> {
        let (probe, roles) = (format!("{}:{}", site.provider, site.name), plan.roles);
        let is_own = !asked.patterns.is_empty() || !RUNTIME_PROVIDERS.contains(&site.provider);
        if matches!(asked.summary, Summary::Latency { .. }) && !roles.is_in_pair() {
            // It only adds to a timeline, so the rest of the question does not concern it.
            return Some(Plan { filter: None, ..plan });
        }
        if is_own || roles.is_in_pair() {
            self.has_own_probe = true;
            self.names.extend(plan.arguments.iter().map(Argument::label));
            for misfit in &misfits {
                self.misfits.entry(misfit.clone()).or_default().insert(probe.clone());
            }
        }
        misfits.retain(|(part, _)| !roles.is_in_pair() || *part == Part::Essential);
        if let Some((_, misfit)) = misfits.into_iter().next() {
            // Without a pattern, the names are what chooses the probes.
            if !asked.patterns.is_empty() || is_own && matches!(misfit, Misfit::Type(_)) {
                self.left_out.entry(misfit).or_default().insert(probe);
            }
            return None;
        }
        self.has_plan = true;
        self.has_start |= roles.is_start;
        self.has_done |= roles.is_done;
        self.served.extend(plan.filter.is_some().then_some(Part::Filter));
        let groups = plan.group_by.iter().enumerate().filter(|(_, source)| source.is_some());
        self.served.extend(groups.map(|(index, _)| Part::Group(index)));
        Some(plan)
    }

    pub fn fault(&self, asked: &Asked) -> Option<Fault> {
        let Summary::Latency { start, done, .. } = &asked.summary else {
            return match asked.patterns.first() {
                _ if self.has_plan => None,
                _ if self.has_own_probe => self.misfit_in(|_| true),
                pattern => Some(self.no_probe(pattern)),
            };
        };
        let is_absent =
            |pattern: &&Pattern| !self.probes.iter().any(|(a, b)| pattern.matches(a, b));
        if let Some(absent) = [start, done].into_iter().find(is_absent) {
            return Some(self.no_probe(Some(absent)));
        }
        let is_whole = self.has_start && self.has_done;
        self.misfit_in(|part| {
            if part == Part::Essential {
                !is_whole
            } else {
                is_whole && !self.served.contains(&part)
            }
        })
    }

    pub fn unused(&self, asked: &Asked, typing: &Typing, is_reported: bool) -> Vec<String> {
        let is_absent =
            |pattern: &&Pattern| !self.probes.iter().any(|(a, b)| pattern.matches(a, b));
        let reported = self.fault(asked).filter(|_| is_reported).map(|fault| fault.message);
        let absent =
            asked.patterns.iter().filter(is_absent).map(|one| self.no_probe(Some(one)).message);
        let mut warnings =
            Vec::from_iter(absent.filter(|message| Some(message) != reported.as_ref()));
        let hints = typing.strings.iter().enumerate();
        for (_, hint) in
            hints.filter(|(index, _)| self.has_own_probe && !self.used_hints.contains(index))
        {
            warnings.push(format!(
                "`--string {hint}` fits no chosen probe; there are {}",
                listed(&self.names)
            ));
        }
        let declared = BTreeSet::from_iter(typing.declared.keys().map(|(provider, _)| provider));
        let is_present = |provider: &&String| {
            self.probes
                .iter()
                .any(|probe| probe.0 == **provider && typing.declared.contains_key(probe))
        };
        for provider in declared.into_iter().filter(|provider| !is_present(provider)) {
            warnings.push(format!(
                "no probe that `--provider` declares for `{provider}` has been found"
            ));
        }
        warnings
    }

    fn no_probe(&self, pattern: Option<&Pattern>) -> Fault {
        let text = pattern.map(Pattern::to_string).unwrap_or_default();
        let spellings = self.probes.iter().flat_map(|(provider, name)| {
            [format!("{provider}:{name}"), name.clone(), provider.clone()]
        });
        let remedy = match nearest(&text, spellings) {
            Some(near) => format!("did you mean `{near}`?"),
            None => "`usdt list` shows those that there are".to_owned(),
        };
        let what = pattern.map(|_| format!(" `{text}`")).unwrap_or_default();
        Fault { message: format!("no probe matches{what}; {remedy}"), is_misfit: false }
    }

    /// The most telling misfit in the parts that `is_unserved`: a wrong type, or else a name that no
    /// probe has.
    fn misfit_in(&self, is_unserved: impl Fn(Part) -> bool) -> Option<Fault> {
        let all = self.misfits.iter().filter(|((part, _), _)| is_unserved(*part));
        let ((_, misfit), probes) = all.min_by_key(|((_, misfit), _)| match misfit {
            Misfit::Type(_) => 0,
            Misfit::Lacks(name) => 1 + u8::from(self.names.contains(name)),
        })?;
        let message = match misfit {
            Misfit::Type(sentence) => format!("in {}, {sentence}", listed(probes)),
            Misfit::Lacks(name) if self.names.contains(name) => format!(
                "there is no argument `{name}` in {}, and no one probe has all that the question needs",
                listed(probes)
            ),
            Misfit::Lacks(name) => {
                let remedy = match nearest(name, self.names.iter().cloned()) {
                    Some(near) => format!("did you mean `{near}`?"),
                    None if self.names.is_empty() => "there are none at all".to_owned(),
                    None if self.names.iter().all(|one| slot_named(one).is_some()) => {
                        format!("use {}, or give names with `--provider`", listed(&self.names))
                    }
                    None => format!("there are {}", listed(&self.names)),
                };
                format!("there is no argument `{name}` in {}; {remedy}", listed(probes))
            }
        };
        Some(Fault { message, is_misfit: true })
    }

    pub fn take_warnings(&mut self, asked: &Asked) -> Vec<String> {
        let mut warnings = Vec::from_iter(std::mem::take(&mut self.doubts));
        if !self.left_out.is_empty() && self.fault(asked).is_none() {
            warnings.extend(std::mem::take(&mut self.left_out).into_iter().map(
                |(misfit, probes)| {
                    let cause = match misfit {
                        Misfit::Type(sentence) => sentence,
                        Misfit::Lacks(name) => format!("there is no argument `{name}`"),
                    };
                    format!("left out: {}, where {cause}", listed(&probes))
                },
            ));
        }
        warnings.retain(|warning| self.told.insert(warning.clone()));
        warnings
    }
}

fn nearest(word: &str, candidates: impl Iterator<Item = String>) -> Option<String> {
    let distances = candidates.map(|one| (strsim::damerau_levenshtein(word, &one), one));
    let (distance, near) = distances.min()?;
    (distance <= word.chars().count().div_ceil(3)).then_some(near)
}

fn listed(names: &BTreeSet<String>) -> String {
    let shown = Vec::from_iter(names.iter().take(MOST_LISTED).map(String::as_str)).join(", ");
    match names.len().saturating_sub(MOST_LISTED) {
        0 => shown,
        more => format!("{shown} and {more} more"),
    }
}
