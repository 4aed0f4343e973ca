//! What each tracer makes of each form: `support.tsv`, which `usdt conform --format tsv` writes.

use super::effect::Effect;
use super::quirk::Quirk;
use crate::arch::{Architecture, ReleasedArch};
use crate::slot::Slot;

/// The numbers of arguments at which one tracer or another stops, each with its row.
pub(super) const TOO_MANY: [(usize, &str); 4] =
    [(6, "6 arguments"), (7, "7 arguments"), (9, "9 arguments"), (13, "13 arguments")];

/// The names that columns once had, each with the column that now answers to it.
const FORMER_NAMES: [(&str, &str); 1] = [("bpftrace-0.27", "bpftrace-0.26")];

/// The families that misread some of what nearly every program has, and so count only when named.
const ON_REQUEST: [&str; 2] = ["perf", "bcc"];

fn family_of(tracer: &str) -> &str {
    tracer.split_once('-').map_or(tracer, |(family, _)| family)
}

/// Whether `name` names just this version of a tracer.
fn is_whole_name(tracer: &str, name: &str) -> bool {
    tracer == name || FORMER_NAMES.contains(&(name, tracer))
}

/// A table of tracers against forms.
#[derive(Clone, Debug)]
pub struct Support {
    tracers: Vec<&'static str>,
    forms: Vec<Form>,
    /// Those of the forms whose architectures the first release knew.
    rows: Vec<Row>,
    /// The tracers that the user has asked about by their whole names.
    named: Vec<&'static str>,
    /// Whether the user has chosen these tracers, by their families or by their whole names.
    is_chosen: bool,
}

/// One form, and what each of [`Support::tracers`] makes of it.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Form {
    /// Where it was measured.
    pub architecture: Architecture,
    /// An argument, or the name of a fault in angle brackets, such as `<dead site>`.
    pub spec: &'static str,
    /// One for each tracer.
    pub effects: Vec<Effect>,
}

/// A [`Form`] of one of the two architectures of the first release.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Row {
    /// Where it was measured.
    pub architecture: Architecture,
    /// Where it was measured, as the first release names it.
    #[deprecated(note = "use `architecture`")]
    pub arch: ReleasedArch,
    /// An argument, or the name of a fault in angle brackets, such as `<dead-site>`.
    pub spec: &'static str,
    /// One for each tracer.
    pub effects: Vec<Effect>,
}

impl Support {
    /// The table for those who name no tracer: all that have been measured, but perf and bcc.
    pub fn built_in() -> Self {
        Self::measured().columns(|tracer| !ON_REQUEST.contains(&family_of(tracer)))
    }

    /// The table for every tracer that has been measured.
    pub fn measured() -> Self {
        Self::parse(include_str!("support.tsv")).expect("the table is well-formed, as a test shows")
    }

    fn parse(text: &'static str) -> Option<Self> {
        let mut lines = text.lines().map(|line| line.split('\t'));
        let tracers: Vec<_> = lines.next()?.skip(2).collect();
        let effect = |word| Effect::ALL.into_iter().find(|effect| effect.name() == word);
        let forms = lines.map(|mut cells| {
            let (architecture, spec) = (cells.next()?.parse::<Architecture>().ok()?, cells.next()?);
            let effects: Vec<_> = cells.map(effect).collect::<Option<_>>()?;
            if effects.len() != tracers.len() {
                return None;
            }
            Some(Form { architecture, spec, effects })
        });
        let forms = forms.collect::<Option<_>>()?;
        Some(Self::new(tracers, forms))
    }

    fn new(tracers: Vec<&'static str>, forms: Vec<Form>) -> Self {
        #[allow(deprecated)]
        let row = |Form { architecture, spec, effects }| {
            Some(Row { architecture, arch: architecture.definition().released?, spec, effects })
        };
        let rows = forms.iter().cloned().filter_map(row).collect();
        Self { tracers, forms, rows, named: Vec::new(), is_chosen: false }
    }

    /// The tracers, such as `bpftrace-0.23`.
    pub fn tracers(&self) -> &[&'static str] {
        &self.tracers
    }

    /// The forms. The first of each architecture is a word in a plain register.
    pub fn forms(&self) -> &[Form] {
        &self.forms
    }

    /// The forms of x86_64 and arm64.
    #[deprecated(note = "use `forms`, which has every architecture")]
    pub fn rows(&self) -> &[Row] {
        &self.rows
    }

    /// Keeps the tracers of these names, where `bpftrace` stands for all its versions; or all, if
    /// there are no names. The error is a name that the table lacks.
    pub fn only<'n>(&self, names: &'n [String]) -> Result<Self, &'n str> {
        let is_named =
            |tracer: &str, name: &str| is_whole_name(tracer, name) || family_of(tracer) == name;
        let is_unknown = |name: &&String| !self.tracers.iter().any(|tracer| is_named(tracer, name));
        if let Some(unknown) = names.iter().find(is_unknown) {
            return Err(unknown);
        }
        let is_kept = |tracer: &str| names.iter().any(|name| is_named(tracer, name));
        let is_named_whole = |tracer: &&str| names.iter().any(|name| is_whole_name(tracer, name));
        Ok(Self {
            named: self.tracers.iter().copied().filter(is_named_whole).collect(),
            is_chosen: self.is_chosen || !names.is_empty(),
            ..self.columns(|tracer| names.is_empty() || is_kept(tracer))
        })
    }

    fn columns(&self, is_kept: impl Fn(&str) -> bool) -> Self {
        let kept = || (0..self.tracers.len()).filter(|&at| is_kept(self.tracers[at]));
        let narrow =
            |form: &Form| Form { effects: kept().map(|at| form.effects[at]).collect(), ..*form };
        let tracers = kept().map(|at| self.tracers[at]).collect();
        Self::new(tracers, self.forms.iter().map(narrow).collect())
    }

    /// What each tracer will make of `slot`, going by the forms that are like it.
    pub fn effects_of(&self, slot: &Slot<'_>) -> Vec<(&'static str, Effect)> {
        let Some(architecture) = slot.architecture else { return Vec::new() };
        let (table, quirks) = (self.on(architecture), Quirk::of(slot, ""));
        let each = quirks.iter().flat_map(|&quirk| table.of_quirk(quirk));
        let each = Vec::from_iter(each.chain(self.without_parser(architecture)));
        let worst = |tracer| {
            let own = each.iter().filter(|(name, _)| *name == tracer).map(|&(_, effect)| effect);
            (tracer, own.max().unwrap_or(Effect::Ok))
        };
        self.tracers.iter().copied().map(worst).collect()
    }

    /// How many slots all of the tracers read.
    pub fn readable_slots(&self, architecture: Architecture) -> usize {
        self.on(architecture).readable_slots()
    }

    /// Whether `tracer` has been measured on `architecture`.
    pub fn has_been_run(&self, tracer: &str, architecture: Architecture) -> bool {
        self.on_plain_register(architecture).any(|one| one.0 == tracer && one.1 != Effect::Untested)
    }

    /// The tracers that read no argument on `architecture`, and what they do instead.
    pub fn without_parser(&self, architecture: Architecture) -> Vec<(&'static str, Effect)> {
        self.on_plain_register(architecture).filter(|&(_, one)| one >= Effect::Wrong).collect()
    }

    fn on_plain_register(
        &self,
        architecture: Architecture,
    ) -> impl Iterator<Item = (&'static str, Effect)> {
        let plain = self.forms.iter().find(|form| form.architecture == architecture);
        let effects = plain.into_iter().flat_map(|form| form.effects.iter().copied());
        self.tracers.iter().copied().zip(effects)
    }

    /// That a version has not been run is news only to someone who asks about just that one, or
    /// only about such ones.
    pub(super) fn is_worth_saying(&self, effects: &[(&str, Effect)]) -> bool {
        let is_news = |(tracer, effect): &(&str, Effect)| {
            *effect != Effect::Untested || self.named.contains(tracer)
        };
        effects.iter().any(is_news) || self.is_chosen && effects.len() == self.tracers.len()
    }

    pub(super) fn on(&self, architecture: Architecture) -> Measurements<'_> {
        let rows = self.forms.iter().filter(|row| row.architecture == architecture);
        let quirks = |row: &Form| {
            (!row.spec.starts_with('<'))
                .then(|| Quirk::of(&Slot::parse(row.spec, Some(architecture)), row.spec))
        };
        Measurements {
            tracers: &self.tracers,
            rows: rows.map(|row| (row, quirks(row))).collect(),
            without_parser: self.without_parser(architecture),
            is_chosen: self.is_chosen,
        }
    }
}

/// The rows of one architecture, each with its argument's quirks.
pub(super) struct Measurements<'s> {
    tracers: &'s [&'static str],
    rows: Vec<(&'s Form, Option<Vec<Quirk>>)>,
    /// These fail in every row for one reason, so the rows tell nothing more of them.
    without_parser: Vec<(&'static str, Effect)>,
    is_chosen: bool,
}

impl Measurements<'_> {
    pub fn all(&self, effect: Effect) -> Vec<(&'static str, Effect)> {
        self.tracers.iter().map(|&tracer| (tracer, effect)).collect()
    }

    /// The tracers that the user has chosen though they read no argument here. No file can mend
    /// that, so it is held against a file only then.
    pub fn chosen_without_parser(&self) -> Vec<(&'static str, Effect)> {
        if self.is_chosen { self.without_parser.clone() } else { Vec::new() }
    }

    fn has_parser(&self, tracer: &str) -> bool {
        self.without_parser.iter().all(|(name, _)| *name != tracer)
    }

    pub fn readable_slots(&self) -> usize {
        let is_minded = |row| self.of_fault(row).iter().any(|(_, effect)| *effect >= Effect::Wrong);
        TOO_MANY
            .into_iter()
            .find(|(_, row)| is_minded(row))
            .map_or(usize::MAX, |(count, _)| count - 1)
    }

    /// The tracers that mind the fault of this name.
    pub fn of_fault(&self, name: &str) -> Vec<(&'static str, Effect)> {
        self.affected(&self.row_of_fault(name))
    }

    /// Those that have been seen to mind it or, if there are none, what is known of each tracer.
    pub fn of_fault_or_whole_row(&self, name: &str) -> Vec<(&'static str, Effect)> {
        match (self.of_common_fault(name), self.row_of_fault(name)) {
            (minding, _) if !minding.is_empty() => minding,
            (_, Some(effects)) => self.tracers.iter().copied().zip(effects).collect(),
            (_, None) => self.all(Effect::Untested),
        }
    }

    pub fn has_row(&self, name: &str) -> bool {
        self.row_of_fault(name).is_some()
    }

    fn row_of_fault(&self, name: &str) -> Option<Vec<Effect>> {
        self.worst(|row, _| row.spec.trim_matches(['<', '>']) == name)
    }

    /// The same for a fault that is common, and that a tracer is taken not to mind until it has
    /// been seen to.
    pub fn of_common_fault(&self, name: &str) -> Vec<(&'static str, Effect)> {
        without_untested(self.of_fault(name))
    }

    /// The tracers that mind `quirk`.
    pub fn of_quirk(&self, quirk: Quirk) -> Vec<(&'static str, Effect)> {
        let mut tracers = self.affected(&self.row_of_quirk(quirk));
        tracers.retain(|(tracer, _)| self.has_parser(tracer));
        if quirk.is_common() { without_untested(tracers) } else { tracers }
    }

    /// Whether no tracer has been run on a form with `quirk`.
    pub fn lacks(&self, quirk: Quirk) -> bool {
        !quirk.is_common() && self.row_of_quirk(quirk).is_none()
    }

    /// A quirk that never comes alone is judged by its company.
    fn row_of_quirk(&self, quirk: Quirk) -> Option<Vec<Effect>> {
        if quirk == Quirk::Unparsed {
            return self.row_of_fault("unknown operand");
        }
        let alone = self.worst(|_, quirks| quirks == Some(&[quirk]));
        alone.or_else(|| self.worst(|_, quirks| quirks.is_some_and(|all| all.contains(&quirk))))
    }

    /// For each tracer, its worst effect in the rows that `select` takes, if there are any.
    fn worst(&self, select: impl Fn(&Form, Option<&[Quirk]>) -> bool) -> Option<Vec<Effect>> {
        let rows = self.rows.iter().filter(|(row, quirks)| select(row, quirks.as_deref()));
        let telling = |(tracer, &effect): (&&str, _)| match self.has_parser(tracer) {
            true => effect,
            false => Effect::Untested,
        };
        rows.map(|(row, _)| Vec::from_iter(self.tracers.iter().zip(&row.effects).map(telling)))
            .reduce(|a, b| a.into_iter().zip(b).map(|(a, b)| a.worse(b)).collect())
    }

    fn affected(&self, effects: &Option<Vec<Effect>>) -> Vec<(&'static str, Effect)> {
        let effect = |at: usize| effects.as_ref().map_or(Effect::Untested, |effects| effects[at]);
        let all = self.tracers.iter().enumerate().map(|(at, &tracer)| (tracer, effect(at)));
        all.filter(|(_, effect)| *effect != Effect::Ok).collect()
    }
}

fn without_untested(mut tracers: Vec<(&'static str, Effect)>) -> Vec<(&'static str, Effect)> {
    tracers.retain(|(_, effect)| *effect != Effect::Untested);
    tracers
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_renamed_column_answers_to_its_former_name() {
        let table = Support::parse("arch\tspec\tbpftrace-0.23\tbpftrace-0.26").unwrap();
        let chosen = table.only(&["bpftrace-0.27".to_owned()]).unwrap();
        assert_eq!((chosen.tracers, chosen.named), (vec!["bpftrace-0.26"], vec!["bpftrace-0.26"]));
        let older = table.only(&["bpftrace-0.23".to_owned()]).unwrap();
        assert_eq!(older.only(&["bpftrace-0.27".to_owned()]).unwrap_err(), "bpftrace-0.27");
    }

    /// Otherwise two forms that a tracer tells apart would have the same quirks.
    #[test]
    fn every_row_is_what_its_quirks_predict() {
        let (support, mut misses) = (Support::measured(), Vec::new());
        for row in support.forms().iter().filter(|row| !row.spec.starts_with('<')) {
            let slot = Slot::parse(row.spec, Some(row.architecture));
            let predicted = support.effects_of(&slot).into_iter().zip(&row.effects);
            for ((tracer, predicted), &measured) in predicted {
                let is_unmeasured = [predicted, measured].contains(&Effect::Untested);
                let blind = support.without_parser(row.architecture);
                let is_blind = blind.iter().any(|(name, _)| *name == tracer);
                if predicted != measured && !is_unmeasured && !is_blind {
                    misses.push(format!("{} {} under {tracer}", row.architecture, row.spec));
                }
            }
        }
        assert_eq!(misses, [""; 0]);
    }
}
