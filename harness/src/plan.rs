//! Crosses cases with a profile's axes.

use std::collections::BTreeMap;
use std::path::PathBuf;
use std::sync::Arc;

use usdt_notes::Arch;

use crate::case::{Case, Facts};
use crate::error::{Error, Result};
use crate::matrix::{Compiler, GuestSettings, Matrix, Opt, Timeouts, Tracer};
use crate::text::shell_line;

/// Enough programs to fill a run of a tracer, and few enough to keep every core busy to the end.
const PROGRAMS_PER_UNIT: usize = 32;

/// What the user asked for. An axis that is not empty replaces the profile's.
#[derive(Clone, Debug, Default)]
pub struct Selection {
    /// The profile's name; `quick` if there is none.
    pub profile: Option<String>,
    /// Architectures.
    pub architectures: Vec<Arch>,
    /// Compilers, by name.
    pub compilers: Vec<String>,
    /// Optimisation levels.
    pub opts: Vec<Opt>,
    /// Tracers, by name.
    pub tracers: Vec<String>,
    /// Whether to use a guest even where the host could trace.
    pub always_guest: bool,
    /// The file that the matrix came from, for commands that repeat a cell.
    pub matrix_file: Option<PathBuf>,
}

/// One case, built one way, under one tracer.
#[derive(Clone, Debug)]
pub struct Cell {
    pub(crate) case: Arc<Case>,
    pub(crate) arch: Arch,
    pub(crate) compiler: Arc<Compiler>,
    pub(crate) opt: Opt,
    pub(crate) tracer: Arc<Tracer>,
    /// Cells that differ only in their tracer share a program.
    pub(crate) program: usize,
}

/// The cells of a run, in the order in which they are reported.
#[derive(Debug)]
pub struct Plan {
    /// Never empty.
    pub cells: Vec<Cell>,
    /// The names of the cases that have no cell, for their language or their `only:`.
    pub left_out: Vec<String>,
    required: bool,
    pub(crate) guest: GuestSettings,
    pub(crate) timeouts: Timeouts,
    pub(crate) selection: Selection,
}

impl Cell {
    /// The cell's coordinates as one word, which names it as a test.
    pub fn name(&self) -> String {
        let Self { case, arch, compiler, opt, tracer, .. } = self;
        format!("{}::{arch}::{}::{opt}::{}", case.name, compiler.name, tracer.name)
    }

    /// The name of its case.
    pub fn case_name(&self) -> &str {
        &self.case.name
    }

    /// What is known before any tool has been found.
    pub(crate) fn facts(&self) -> Facts<'_> {
        Facts {
            arch: self.arch,
            opt: self.opt,
            family: self.compiler.family,
            variant: self.case.variant.as_deref(),
            compiler_version: None,
            tracer_version: None,
            kernel_version: None,
        }
    }
}

/// `chosen` if there is any, or else `default`; without repeats.
fn axis<T: PartialEq + Clone>(chosen: &[T], default: &[T]) -> Vec<T> {
    let values = if chosen.is_empty() { default } else { chosen };
    let firsts =
        values.iter().enumerate().filter(|(index, value)| !values[..*index].contains(value));
    firsts.map(|(_, value)| value.clone()).collect()
}

fn named_axis<T: PartialEq + Clone>(
    names: &[String],
    default: &[T],
    find: impl Fn(&str) -> Result<T, String>,
) -> Result<Vec<Arc<T>>> {
    let chosen: Vec<T> =
        names.iter().map(|name| find(name).map_err(Error::Other)).collect::<Result<_>>()?;
    Ok(axis(&chosen, default).into_iter().map(Arc::new).collect())
}

impl Plan {
    /// The plan for `cases`. Having no cell at all is an error.
    pub fn new(matrix: &Matrix, cases: Vec<Case>, selection: Selection) -> Result<Self> {
        let profile = matrix
            .profile(selection.profile.as_deref().unwrap_or("quick"))
            .map_err(Error::Other)?;
        let architectures = axis(&selection.architectures, &profile.architectures);
        let compilers =
            named_axis(&selection.compilers, &profile.compilers, |name| matrix.compiler(name))?;
        let opts = axis(&selection.opts, &profile.opts);
        let tracers = named_axis(&selection.tracers, &profile.tracers, |name| matrix.tracer(name))?;
        let counts = [cases.len(), architectures.len(), compilers.len(), opts.len(), tracers.len()];

        let (mut cells, mut left_out, mut program) = (Vec::new(), Vec::new(), 0);
        for case in cases.into_iter().map(Arc::new) {
            let before = cells.len();
            for &arch in &architectures {
                for (compiler, &opt) in
                    compilers.iter().flat_map(|c| opts.iter().map(move |opt| (c, opt)))
                {
                    let cell = |tracer: &Arc<Tracer>| {
                        let (case, compiler, tracer) =
                            (case.clone(), compiler.clone(), tracer.clone());
                        Cell { case, arch, compiler, opt, tracer, program }
                    };
                    cells
                        .extend(tracers.iter().map(cell).filter(|cell| case.applies(cell.facts())));
                    program += 1;
                }
            }
            left_out.extend((cells.len() == before).then(|| case.name.clone()));
        }
        if cells.is_empty() {
            let axes = ["cases", "architectures", "compilers", "optimisation levels", "tracers"];
            return Err(Error::Other(match axes.iter().zip(counts).find(|(_, count)| *count == 0) {
                Some((axis, _)) => format!("nothing to run: there are no {axis}"),
                None => "nothing to run: the cases need another compiler, or their `only:` rules these cells out".into(),
            }));
        }
        Ok(Self {
            cells,
            left_out,
            required: profile.required,
            guest: matrix.guest,
            timeouts: matrix.timeouts,
            selection,
        })
    }

    /// Whether a missing tool is a failure and not a skip.
    pub fn is_required(&self) -> bool {
        self.required
    }

    /// Groups the given cells, by index, into units that share a machine and their runs of a
    /// tracer. Units are independent of each other, and come in plan order.
    pub fn units(&self, cells: impl IntoIterator<Item = usize>) -> Vec<Vec<usize>> {
        let mut by_arch: BTreeMap<Arch, Vec<usize>> = BTreeMap::new();
        for index in cells {
            by_arch.entry(self.cells[index].arch).or_default().push(index);
        }
        let mut units = Vec::new();
        for cells in by_arch.values() {
            let programs: Vec<_> =
                cells.chunk_by(|&a, &b| self.cells[a].program == self.cells[b].program).collect();
            let even_size = programs.len().div_ceil(programs.len().div_ceil(PROGRAMS_PER_UNIT));
            units.extend(programs.chunks(even_size).map(<[_]>::concat));
        }
        units.sort();
        units
    }

    /// A command that runs `cell` alone.
    pub(crate) fn repeat_command(&self, cell: &Cell) -> String {
        let selector = &cell.case.selector;
        let selector =
            if selector.starts_with('-') { format!("./{selector}") } else { selector.clone() };
        let alone = Selection {
            architectures: vec![cell.arch],
            compilers: vec![cell.compiler.name.clone()],
            opts: vec![cell.opt],
            tracers: vec![cell.tracer.name.clone()],
            ..self.selection.clone()
        };
        alone.command(&["test", &selector])
    }

    /// The command that fetches what this plan needs.
    pub fn setup_command(&self) -> String {
        Selection { opts: Vec::new(), ..self.selection.clone() }.command(&["setup"])
    }
}

impl Selection {
    fn command(&self, start: &[&str]) -> String {
        let mut words: Vec<String> =
            ["usdt"].iter().chain(start).map(|&word| word.to_owned()).collect();
        let mut flag = |name: &str, value: &dyn std::fmt::Display| {
            words.extend([name.to_owned(), value.to_string()])
        };
        self.matrix_file.iter().for_each(|file| flag("--matrix", &file.display()));
        self.profile.iter().for_each(|profile| flag("--profile", profile));
        self.architectures.iter().for_each(|arch| flag("--arch", arch));
        self.compilers.iter().for_each(|compiler| flag("--compiler", compiler));
        self.opts.iter().for_each(|opt| flag("--opt", opt));
        self.tracers.iter().for_each(|tracer| flag("--tracer", tracer));
        words.extend(self.always_guest.then(|| "--guest".to_owned()));
        shell_line(words)
    }
}
