//! One point of the matrix.

use std::sync::Arc;

use usdt_notes::Architecture;

use crate::case::{Case, CellFacts};
use crate::model::{Compiler, Opt, Setting};
use crate::tracer::TracerEntry;

/// One case, built one way, under one tracer.
#[derive(Clone, Debug)]
pub struct Cell {
    pub(crate) case: Arc<Case>,
    pub(crate) arch: Architecture,
    pub(crate) compiler: Arc<Compiler>,
    pub(crate) opt: Opt,
    pub(crate) setting: Arc<Setting>,
    pub(crate) tracer: Arc<TracerEntry>,
    /// Cells that differ only in their tracer share a program.
    pub(crate) program: usize,
}

impl Cell {
    /// The cell's coordinates as one word, which names it as a test.
    pub fn name(&self) -> String {
        let Self { case, arch, compiler, opt, setting, tracer, .. } = self;
        let name = format!("{}::{arch}::{}::{opt}::{}", case.name, compiler.name, tracer.name);
        if setting.departures().next().is_some() { format!("{name}::{setting}") } else { name }
    }

    /// The name of its case.
    pub fn case_name(&self) -> &str {
        &self.case.name
    }

    /// What is known before any tool has been found.
    pub(crate) fn facts(&self) -> CellFacts<'_> {
        CellFacts {
            arch: self.arch,
            opt: self.opt,
            compiler: self.compiler.family,
            tracer: self.tracer.family,
            setting: &self.setting,
            variant: self.case.variant.as_deref(),
            compiler_version: None,
            tracer_version: None,
            kernel_version: None,
            libraries: None,
            probes_long_nop: false,
        }
    }

    pub(crate) fn applies(&self) -> bool {
        self.case.applies(self.facts())
    }
}
