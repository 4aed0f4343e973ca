//! Gives the cells of a tool that is missing to one that is there.

use std::collections::BTreeSet;
use std::sync::Arc;

use super::tools::Tools;
use crate::host::Cache;
use crate::plan::{Cell, Plan};
use crate::tracer::{DEFAULT_FAMILY, TracerEntry};

impl Plan {
    /// Gives the built-in tracer the cells whose bpftrace is missing, unless the user or a required
    /// profile has asked for that one. Returns a sentence for each replacement.
    pub fn fall_back_on_builtin(&mut self, cache: &Cache) -> Vec<String> {
        if self.is_required() || !self.choices.tracers.is_empty() {
            return Vec::new();
        }
        let (tools, builtin) = (Tools::new(self, cache), Arc::new(TracerEntry::builtin()));
        let (mut remarks, mut taken, mut cells) = (BTreeSet::new(), BTreeSet::new(), Vec::new());
        for cell in &self.cells {
            let other = Cell { tracer: builtin.clone(), ..cell.clone() };
            let can_stand_in = || other.applies() && tools.tracer(&builtin, cell.arch).is_ok();
            let is_replaceable = cell.tracer.family == DEFAULT_FAMILY;
            let missing =
                is_replaceable.then(|| tools.tracer(&cell.tracer, cell.arch).err()).flatten();
            let cell = missing.filter(|_| can_stand_in()).map_or(cell, |missing| {
                let (name, why) = (&cell.tracer.name, missing.explanation(&self.setup_command()));
                remarks.insert(format!(
                    "using the built-in tracer in place of {name} on {}, since {why}",
                    cell.arch
                ));
                &other
            });
            if cell.tracer != builtin || taken.insert(cell.program) {
                cells.push(cell.clone());
            }
        }
        drop(tools);
        self.cells = cells;
        remarks.into_iter().collect()
    }
}
