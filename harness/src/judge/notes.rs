//! Checks a program's notes.

use std::collections::{BTreeMap, BTreeSet};
use std::sync::LazyLock;

use usdt_notes::check::{Effect, Severity, Support, check};
use usdt_notes::{Argument, ProbeFile, RUNTIME_PROVIDERS};

use crate::case::{Clause, Directive, Kind, ProbeName, Value};
use crate::error::At;
use crate::machine::Program;
use crate::matrix::TracerFamily;
use crate::version::Version;
use crate::{Failure, Stage};

/// The probes of one program.
#[derive(Debug, Default)]
pub(crate) struct Notes {
    /// The distinct argument strings of each probe.
    pub specs: BTreeMap<ProbeName, BTreeSet<String>>,
    /// The files in which it has sites.
    pub files: BTreeMap<ProbeName, BTreeSet<String>>,
    pub sites: usize,
    pub findings: Vec<Finding>,
}

/// What `usdt check` says of a probe.
#[derive(Debug)]
pub(crate) struct Finding {
    pub probe: String,
    pub code: &'static str,
    pub message: String,
    refusers: Vec<&'static str>,
}

static SUPPORT: LazyLock<Support> = LazyLock::new(Support::built_in);

impl From<usdt_notes::check::Finding<'_>> for Finding {
    fn from(finding: usdt_notes::check::Finding<'_>) -> Self {
        let refusers = finding.tracers.iter().filter(|(_, effect)| *effect == Effect::Refused);
        Self {
            probe: format!("{}:{}", finding.provider, finding.name),
            refusers: refusers.map(|&(name, _)| name).collect(),
            code: finding.code,
            message: finding.message,
        }
    }
}

fn failure(message: String) -> Failure {
    Failure::new(Stage::Note, message)
}

fn fit(values: &[Value], site: &[Argument<'_>]) -> bool {
    values.len() == site.len()
        && values.iter().zip(site).all(|(value, argument)| match (value, argument.layout) {
            (Value::Inline(fields), Some(layout)) => fields.padded_size() == layout.size as usize,
            _ => true,
        })
}

impl Notes {
    pub fn read(program: &Program) -> Result<Self, Failure> {
        let mut notes = Self::default();
        for name in &program.files {
            let path = program.folder.join(name);
            let bytes = std::fs::read(&path).at(path)?;
            let unreadable = |error| failure(format!("{name}: {error}"));
            let file = ProbeFile::parse(&bytes).map_err(unreadable)?;
            for site in file.sites() {
                let site = site.map_err(unreadable)?;
                // Static linking brings these into a program.
                if RUNTIME_PROVIDERS.contains(&site.provider) {
                    continue;
                }
                let probe: ProbeName =
                    format!("{}:{}", site.provider, site.name).parse().map_err(failure)?;
                notes.specs.entry(probe.clone()).or_default().insert(site.spec.to_owned());
                notes.files.entry(probe).or_default().insert(name.clone());
                notes.sites += 1;
            }
            let findings = check(&file, &SUPPORT).into_iter();
            let own = findings.filter(|finding| !RUNTIME_PROVIDERS.contains(&finding.provider));
            notes.findings.extend(
                own.filter(|finding| {
                    finding.severity == Severity::Error || finding.code == "arg-count"
                })
                .map(Finding::from),
            );
        }
        Ok(notes)
    }

    /// Whether this tracer is known to refuse something here. That decides only who shares a batch.
    pub fn is_refused_by(&self, family: TracerFamily, version: &Version) -> bool {
        let is_it = |name: &&str| {
            let known = name
                .strip_prefix(family.name())
                .and_then(|rest| rest.strip_prefix('-')?.parse().ok());
            known.is_some_and(|known| version.compare(&known).is_eq())
        };
        self.findings.iter().any(|finding| finding.refusers.iter().any(is_it))
    }

    /// Each probe with each of its argument strings.
    pub fn listing(&self) -> Vec<String> {
        let lines = self
            .specs
            .iter()
            .flat_map(|(probe, specs)| specs.iter().map(move |spec| format!("{probe} {spec}")));
        lines.map(|line| line.trim_end().to_owned()).collect()
    }

    /// The arguments at each distinct site of `probe`.
    pub fn arguments(&self, probe: &ProbeName) -> impl Iterator<Item = Vec<Argument<'_>>> {
        self.specs
            .get(probe)
            .into_iter()
            .flatten()
            .map(|spec| usdt_notes::arguments(spec, None).collect())
    }

    /// Every `note:` must match a site, and every site of such a probe must match a `note:`. Any
    /// probe that a directive names must exist, with as many arguments as its `expect:` has values.
    pub fn check(&self, directives: &[&Directive]) -> Result<(), Failure> {
        let is_tolerated = directives.iter().any(|one| matches!(one.kind, Kind::TolerateDeadSites));
        if let Some(dead) =
            self.findings.iter().find(|one| one.code == "dead-site" && !is_tolerated)
        {
            return Err(failure(format!("{}: {}", dead.probe, dead.message)));
        }
        for directive in directives {
            let named = match &directive.kind {
                Kind::Note(probe, _) | Kind::Expect(probe, _) | Kind::Unattached(probe) => {
                    std::slice::from_ref(probe)
                }
                Kind::Bpftrace(Clause::Probes(probes, _)) => probes,
                _ => continue,
            };
            for probe in named {
                self.check_one(probe, &directive.kind, directives)
                    .map_err(|failure| failure.at(&directive.origin))?;
            }
        }
        Ok(())
    }

    fn check_one(
        &self,
        probe: &ProbeName,
        kind: &Kind,
        directives: &[&Directive],
    ) -> Result<(), Failure> {
        let Some(specs) = self.specs.get(probe) else {
            return Err(failure(format!("the program has no probe {probe}"))
                .found(self.listing().join("\n")));
        };
        let is_described = |spec: &&String| {
            let describes = |d: &&Directive| matches!(&d.kind, Kind::Note(p, pattern) if p == probe && pattern.matches(spec));
            directives.iter().any(describes)
        };
        let is_expected = |site: &[Argument<'_>]| {
            directives.iter().any(
                |d| matches!(&d.kind, Kind::Expect(p, values) if p == probe && fit(values, site)),
            )
        };
        let problem = match kind {
            Kind::Note(_, pattern) if !specs.iter().any(|spec| pattern.matches(spec)) => {
                "no site of it matches"
            }
            Kind::Note(..) if !specs.iter().all(|spec| is_described(&spec)) => {
                "one of its sites matches no `note:`"
            }
            Kind::Expect(_, values) if !self.arguments(probe).any(|site| fit(values, &site)) => {
                "no site of it has as many arguments as this has values, of the sizes that `{...}` gives"
            }
            // A tracer does not say which site fired, so a longer one would pass for a shorter.
            Kind::Expect(..) if !self.arguments(probe).all(|site| is_expected(&site)) => {
                "one of its sites has arguments that no `expect:` accounts for"
            }
            _ => return Ok(()),
        };
        let found: Vec<_> = specs.iter().map(|spec| format!("{probe} {spec}")).collect();
        Err(failure(format!("wrong note for {probe}: {problem}")).found(found.join("\n")))
    }
}
