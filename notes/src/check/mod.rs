//! Finds probes that tracers will refuse or misread.
//!
//! ```
//! use usdt_notes::check::{Effect, FaultKind, Support, check};
//! use usdt_notes::{Architecture, ProbeFile};
//!
//! let bytes = Architecture::X86_64.probed_program(&[("demo", "pair", "16@%rax")]);
//! let tracers = Support::built_in().only(&["libbpf-1.1".to_owned()]).unwrap();
//! let findings = check(&ProbeFile::parse(&bytes).unwrap(), &tracers);
//! assert_eq!(findings[0].kind, FaultKind::ArgSize);
//! assert_eq!(findings[0].tracers, [("libbpf-1.1", Effect::Refused)]);
//! ```

mod arguments;
mod effect;
mod fault;
mod placement;
mod quirk;
mod support;

use std::collections::{HashMap, HashSet};

use crate::read::{ProbeFile, Site};
pub use effect::Effect;
use fault::Fault;
pub use fault::{FaultKind, Severity};
pub use support::{Row, Support};

/// Something wrong with a probe.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Finding<'a> {
    /// The probe's provider.
    pub provider: &'a str,
    /// The probe's name.
    pub name: &'a str,
    /// The first site that has the fault.
    pub address: u64,
    /// The kind of fault.
    pub kind: FaultKind,
    /// A name for that kind, such as `arg-size`, which never changes.
    pub code: &'static str,
    /// How much it matters.
    pub severity: Severity,
    /// What is wrong.
    pub message: String,
    /// What to do about it.
    pub remedy: &'static str,
    /// The tracers that it affects, and how. Never empty.
    pub tracers: Vec<(&'static str, Effect)>,
}

/// What `tracers` will not read rightly in `file`, probe by probe. Notes that cannot be read, and
/// files for an unknown architecture, give nothing.
pub fn check<'a>(file: &ProbeFile<'a>, tracers: &Support) -> Vec<Finding<'a>> {
    let Some(architecture) = file.architecture() else { return Vec::new() };
    let table = tracers.on(architecture);
    let (mut probes, mut positions) = (Vec::<Vec<Site<'a>>>::new(), HashMap::new());
    for site in file.sites().flatten() {
        let position = *positions.entry((site.provider, site.name)).or_insert(probes.len());
        probes.resize_with(probes.len().max(position + 1), Vec::new);
        probes[position].push(site);
    }
    let mut findings = Vec::new();
    for sites in &probes {
        let first = sites.iter().find(|site| file.code_of(site).is_some()).unwrap_or(&sites[0]);
        let mut said = HashSet::new();
        for site in sites {
            let faults = [
                placement::faults(file, site, first, &table),
                arguments::faults(site, first, &table),
            ];
            let minded = faults
                .into_iter()
                .flatten()
                .filter(|fault| tracers.is_worth_saying(&fault.tracers));
            let new = minded.filter(|fault| said.insert(fault.message.clone()));
            findings.extend(new.map(|fault| fault.at(site)));
        }
    }
    findings
}

impl Fault {
    fn at<'a>(self, site: &Site<'a>) -> Finding<'a> {
        let Self { kind, severity, message, remedy, tracers } = self;
        let is_known = tracers.iter().any(|(_, effect)| *effect != Effect::Untested);
        Finding {
            provider: site.provider,
            name: site.name,
            address: site.address,
            severity: if is_known { severity } else { Severity::Warning },
            kind,
            code: kind.code(),
            message,
            remedy,
            tracers,
        }
    }
}
