//! Generated cases. A program is drawn as data, so that its values are known by construction and a
//! failure can be shrunk.

mod c;
mod model;
mod rust;

use std::path::{Path, PathBuf};

use crate::base::error::{At, Result};
use crate::base::files::write_file;
use crate::case::Case;
use crate::matrix::Matrix;
use crate::model::{Outcome, Stage};
use crate::plan::Plan;
use crate::run::Runner;
use model::{Language, Program};

/// Some programs, written into a folder as cases.
#[derive(Debug)]
pub struct RandomCases {
    programs: Vec<(String, Program)>,
    folder: PathBuf,
}

impl RandomCases {
    /// Each program depends only on the seed and on its own number.
    pub fn write(count: usize, seed: u64, folder: &Path) -> Result<Self> {
        let draw = |index: usize| {
            let program = Program::draw(seed, index);
            (format!("random-{seed}-{index}.{}", program.extension()), program)
        };
        let programs: Vec<_> = (0..count).map(draw).collect();
        programs
            .iter()
            .try_for_each(|(name, program)| write_file(&folder.join(name), source(program)))?;
        Ok(Self { programs, folder: folder.to_owned() })
    }

    /// The cases, in order.
    pub fn cases(&self) -> Result<Vec<Case>> {
        load(&self.folder, self.programs.iter().map(|(name, _)| name))
    }

    /// The text of a small case that fails at the same stage as the cell at `index` did, in a cell
    /// like it. `None` if that is no cell of ours, or if no program is to blame.
    pub fn shrink(
        &self,
        matrix: &Matrix,
        runner: &Runner<'_>,
        index: usize,
        outcome: &Outcome,
    ) -> Result<Option<String>> {
        let stage = outcome
            .failure
            .as_ref()
            .map(|failure| failure.stage)
            .filter(|&stage| stage != Stage::Setup);
        let named = self.programs.iter().find(|(name, _)| *name == outcome.case);
        let Some((stage, (_, mut smallest))) = stage.zip(named.cloned()) else { return Ok(None) };
        let choices = runner.plan.choices_for(&runner.plan.cells[index]);
        // All the candidates of a round run at once, as one run of a tracer serves them all.
        loop {
            let (candidates, folder) =
                (smallest.simpler(), tempfile::tempdir_in(&self.folder).at(&self.folder)?);
            let names: Vec<_> =
                (0..candidates.len()).map(|at| format!("{at}.{}", smallest.extension())).collect();
            if candidates.is_empty() {
                return Ok(Some(source(&smallest)));
            }
            names
                .iter()
                .zip(&candidates)
                .try_for_each(|(name, one)| write_file(&folder.path().join(name), source(one)))?;
            let plan = Plan::of(matrix, load(folder.path(), &names)?, choices.clone())?;
            let outcomes =
                Runner { plan: &plan, reuses_results: false, keeps_folders: false, ..*runner }
                    .outcomes(|_| {})?;
            let fails_alike =
                |outcome: &Outcome| outcome.failure.as_ref().is_some_and(|one| one.stage == stage);
            match outcomes.iter().zip(candidates).find(|(outcome, _)| fails_alike(outcome)) {
                Some((_, simpler)) => smallest = simpler,
                None => return Ok(Some(source(&smallest))),
            }
        }
    }
}

/// The text of the case.
fn source(program: &Program) -> String {
    let code = match program.language {
        Language::C | Language::Cxx => c::code(program),
        Language::Rust => rust::code(program),
    };
    program.expectations() + &code
}

fn load<'a>(folder: &Path, names: impl IntoIterator<Item = &'a String>) -> Result<Vec<Case>> {
    let mut cases = Vec::new();
    for name in names {
        let found = Case::at([folder.join(name)])?;
        cases.extend(found.into_iter().map(|case| case.renamed(name)));
    }
    Ok(cases)
}
