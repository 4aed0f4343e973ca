//! A cell whose tools are all there.

use std::time::Instant;

use super::session::Session;
use crate::case::{Directive, Facts, Kind};
use crate::judge;
use crate::results::Key;
use crate::tools::Kit;
use crate::tracer::Greeting;
use crate::{Cell, Failure, Missing, Outcome, Stage, Verdict};

/// What compilers, linkers and the loader take from their environment.
const VARIABLES: [&str; 12] = [
    "PATH",
    "CPATH",
    "C_INCLUDE_PATH",
    "CPLUS_INCLUDE_PATH",
    "LIBRARY_PATH",
    "LD_LIBRARY_PATH",
    "LD_RUN_PATH",
    "COMPILER_PATH",
    "GCC_EXEC_PREFIX",
    "CCC_OVERRIDE_OPTIONS",
    "RUSTC_BOOTSTRAP",
    "SOURCE_DATE_EPOCH",
];

pub(super) struct Live<'a> {
    pub index: usize,
    pub cell: &'a Cell,
    pub kit: Kit,
    pub greeting: Greeting,
    pub directives: Vec<&'a Directive>,
    /// What is known before anything has run.
    pub outcome: Outcome,
}

impl<'a> Live<'a> {
    /// Finds the cell's tools, or gives its outcome if it cannot start or need not.
    pub fn prepare(session: &Session<'a>, index: usize) -> Result<Self, Box<Outcome>> {
        let (plan, start) = (session.tools.plan, Instant::now());
        let cell = &plan.cells[index];
        let blank = Outcome::blank(cell, plan.repeat_command(cell, &cell.case.selector));
        let failed =
            |failure| Outcome { verdict: Verdict::Fail, failure: Some(failure), ..blank.clone() };
        let lacking = |missing: Missing| {
            let reason = missing.explanation(&plan.setup_command());
            if plan.is_required() {
                failed(Failure::new(
                    Stage::Setup,
                    format!("this profile allows no skips, and {reason}"),
                ))
            } else {
                Outcome { reason: Some(reason), ..blank.clone() }
            }
        };
        let kit = session.tools.kit(cell).map_err(lacking)?;
        let greeting = session.greeting(&kit.station).map_err(failed)?;
        let mut outcome = Outcome {
            compiler_version: Some(kit.toolchain.identity.line.clone()),
            tracer_version: Some(greeting.tracer.line.clone()),
            machine: Some(format!(
                "{}, Linux {}",
                kit.station.machine.description(),
                greeting.kernel.line
            )),
            ..blank.clone()
        };
        outcome.times.tools = start.elapsed();
        let mut live = Self { index, cell, kit, greeting, directives: Vec::new(), outcome };
        live.directives = cell.case.directives(live.facts());
        judge::check_expects_something(&live.directives).map_err(failed)?;
        let key = session.results.is_in_use().then(|| live.verdict_key(session));
        match key.and_then(|key| session.results.get(&key)) {
            Some(found) => {
                let Outcome { repeat, times, .. } = live.outcome;
                Err(Outcome { cached: Some(true), repeat, times, ..found.value }.into())
            }
            None => Ok(live),
        }
    }

    pub fn facts(&self) -> Facts<'_> {
        Facts {
            compiler_version: Some(&self.kit.toolchain.identity.version),
            tracer_version: Some(&self.greeting.tracer.version),
            kernel_version: Some(&self.greeting.kernel.version),
            ..self.cell.facts()
        }
    }

    pub fn clauses(&self) -> Vec<&'a crate::case::Clause> {
        let clause = |d: &&'a Directive| {
            if let Kind::Bpftrace(clause) = &d.kind { Some(clause) } else { None }
        };
        self.directives.iter().filter_map(clause).collect()
    }

    pub fn build_key(&self) -> Key {
        let Cell { case, arch, compiler, opt, setting, .. } = self.cell;
        let variables = VARIABLES.map(std::env::var_os);
        Key {
            place: format!(
                "{:?}",
                (&case.sources[0].path, &case.variant, arch, &compiler.name, opt, setting)
            ),
            state: format!(
                "{:?}",
                (&case.sources, &self.kit.toolchain, &self.kit.extras, variables)
            ),
        }
    }

    pub fn verdict_key(&self, session: &Session<'_>) -> Key {
        let (build, station, case) = (self.build_key(), self.kit.station.key(), &self.cell.case);
        let more = format!("{:?}", (&case.name, &case.selector, session.tools.plan.timeouts));
        Key { place: build.place + &station.place, state: build.state + &station.state + &more }
    }
}
