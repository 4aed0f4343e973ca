//! A cell whose tools are all there.

use std::time::Instant;

use super::results::Key;
use super::session::Session;
use super::tools::CellTools;
use super::{keys, long_nop};
use crate::case::{CellFacts, Directive, Kind};
use crate::host::Missing;
use crate::judge;
use crate::model::{Cause, Clause, Outcome, Problem, Times, Verdict};
use crate::plan::{Cell, Plan};
use crate::tracer::Versions;

pub(super) struct PreparedCell<'a> {
    pub index: usize,
    pub cell: &'a Cell,
    pub tools: CellTools,
    pub versions: Versions,
    pub directives: Vec<&'a Directive>,
    /// What is known before anything has run.
    pub outcome: Outcome,
}

impl<'a> PreparedCell<'a> {
    /// Finds the cell's tools, or gives its outcome if it cannot start or need not.
    pub fn new(session: &Session<'a>, index: usize) -> Result<Self, Box<Outcome>> {
        let (plan, start) = (session.tools.plan, Instant::now());
        let cell = &plan.cells[index];
        let blank = blank_outcome(plan, cell);
        let failed = |problem: Problem| Outcome {
            verdict: Verdict::Fail,
            failure: Some(problem.to_failure()),
            ..blank.clone()
        };
        let lacking = |missing: Missing| {
            let reason = missing.explanation(&plan.setup_command());
            if plan.is_required() {
                failed(Problem::new(Cause::MissingTool(reason)))
            } else {
                Outcome { reason: Some(reason), ..blank.clone() }
            }
        };
        let tools = session.tools.for_cell(cell).map_err(lacking)?;
        let versions = session.versions(&tools.tracer).map_err(failed)?;
        let machine = tools.tracer.machine.description();
        let mut outcome = Outcome {
            compiler_version: tools.toolchain.as_ref().map(|one| one.identity.line.clone()),
            tracer_version: Some(versions.tracer.line.clone()),
            machine: Some(format!("{machine}, Linux {}", versions.kernel.line)),
            ..blank.clone()
        };
        outcome.times.tools = start.elapsed();
        let mut prepared = Self { index, cell, tools, versions, directives: Vec::new(), outcome };
        let mut facts = prepared.facts();
        if cell.case.depends_on_long_nop(facts) {
            let find_out = || long_nop::is_probed(session, &prepared.tools);
            facts.probes_long_nop =
                session.probes_long_nop(&prepared.tools.tracer, find_out).map_err(failed)?;
        }
        prepared.directives = cell.case.directives(facts);
        judge::check_expects_something(&prepared.directives).map_err(failed)?;
        let key = session.results.is_in_use().then(|| prepared.verdict_key(session));
        match key.and_then(|key| prepared.earlier_outcome(session, &key)) {
            Some(outcome) => Err(outcome.into()),
            None => Ok(prepared),
        }
    }

    pub fn earlier_outcome(&self, session: &Session<'_>, key: &Key) -> Option<Outcome> {
        let (repeat, times) = (self.outcome.repeat.clone(), self.outcome.times);
        Some(Outcome { cached: Some(true), repeat, times, ..session.results.get(key)?.value })
    }

    fn facts(&self) -> CellFacts<'_> {
        CellFacts {
            compiler_version: self.tools.toolchain.as_ref().map(|one| &one.identity.version),
            tracer_version: Some(&self.versions.tracer.version),
            kernel_version: Some(&self.versions.kernel.version),
            libraries: Some(&self.versions.libraries),
            ..self.cell.facts()
        }
    }

    pub fn clauses(&self) -> Vec<&'a Clause> {
        let clause = |directive: &&'a Directive| match &directive.kind {
            Kind::Bpftrace(clause) => Some(clause),
            _ => None,
        };
        self.directives.iter().filter_map(clause).collect()
    }

    pub fn verdict_key(&self, session: &Session<'_>) -> Key {
        keys::verdict(self.cell, &self.tools, session.tools.plan.timeouts)
    }
}

/// The outcome of a cell that did not start.
fn blank_outcome(plan: &Plan, cell: &Cell) -> Outcome {
    Outcome {
        case: cell.case.name.clone(),
        arch: cell.arch.to_string(),
        compiler: cell.compiler.name.clone(),
        opt: cell.opt.to_string(),
        tracer: cell.tracer.name.clone(),
        setting: cell.departures().collect(),
        verdict: Verdict::Skip,
        reason: None,
        failure: None,
        blame: None,
        notes: Vec::new(),
        output: String::new(),
        warnings: Vec::new(),
        compiler_version: None,
        tracer_version: None,
        machine: None,
        folder: None,
        repeat: plan.repeat_command(cell, &cell.case.selector),
        cached: Some(false),
        times: Times::default(),
        ran_out_of_time: false,
    }
}
