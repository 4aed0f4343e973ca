//! Crosses cases with a profile's axes.

mod selection;
mod settings;

use std::collections::{BTreeMap, BTreeSet};
use std::path::Path;
use std::sync::Arc;

use usdt_notes::Arch;

use crate::case::{Case, Facts};
use crate::error::{Error, Result};
use crate::matrix::{
    Axis, Compiler, GuestSettings, Matrix, Opt, Setting, Timeouts, Tracer, TracerFamily,
};
use crate::{Cache, Tools};
pub use selection::{Selection, Shard};
use settings::Settings;

/// Enough programs to fill a run of a tracer, and few enough to keep every core busy to the end.
const PROGRAMS_PER_UNIT: usize = 32;
/// Some days of work for a large machine.
const MOST_CELLS: usize = 1_000_000;

/// One case, built one way, under one tracer.
#[derive(Clone, Debug)]
pub struct Cell {
    pub(crate) case: Arc<Case>,
    pub(crate) arch: Arch,
    pub(crate) compiler: Arc<Compiler>,
    pub(crate) opt: Opt,
    pub(crate) setting: Arc<Setting>,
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
    /// The minor axes on which the profile has values of its own.
    varied: Vec<Axis>,
    pub(crate) guest: GuestSettings,
    pub(crate) timeouts: Timeouts,
    pub(crate) selection: Selection,
}

impl Cell {
    /// The cell's coordinates as one word, which names it as a test.
    pub fn name(&self) -> String {
        let Self { case, arch, compiler, opt, setting, tracer, .. } = self;
        let name = format!("{}::{arch}::{}::{opt}::{}", case.name, compiler.name, tracer.name);
        if setting.choices().next().is_some() { format!("{name}::{setting}") } else { name }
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
            tracer: self.tracer.family,
            setting: &self.setting,
            variant: self.case.variant.as_deref(),
            compiler_version: None,
            tracer_version: None,
            kernel_version: None,
        }
    }

    fn applies(&self) -> bool {
        self.case.applies(self.facts())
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
) -> Result<Vec<T>> {
    let chosen: Vec<T> =
        names.iter().map(|name| find(name).map_err(Error::Other)).collect::<Result<_>>()?;
    Ok(axis(&chosen, default))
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
        let axes = ["cases", "architectures", "compilers", "optimisation levels", "tracers"];
        if let Some((axis, _)) = axes.iter().zip(counts).find(|(_, count)| *count == 0) {
            return Err(Error::Other(format!("nothing to run: there are no {axis}")));
        }
        let minor = Axis::ALL.into_iter().map(|axis| {
            let [chosen, default] = [&selection.settings, &profile.settings]
                .map(|all| all.get(&axis).cloned().unwrap_or_default());
            Ok((axis, named_axis(&chosen, &default, |text| axis.parse(text, Path::new("")))?))
        });
        let mut settings = Settings::new(
            &minor.collect::<Result<_>>()?,
            profile.is_pairwise || selection.is_pairwise,
        );
        let compilers: Vec<_> = compilers.into_iter().map(Arc::new).collect();
        let tracers: Vec<_> = tracers.into_iter().map(Arc::new).collect();
        let ways: Vec<_> = architectures
            .iter()
            .flat_map(|&arch| compilers.iter().map(move |compiler| (arch, compiler)))
            .flat_map(|(arch, compiler)| opts.iter().map(move |&opt| (arch, compiler, opt)))
            .collect();

        let (mut cells, mut left_out, mut program) = (Vec::new(), Vec::new(), 0);
        for case in cases.into_iter().map(Arc::new) {
            let before = program;
            for &(arch, compiler, opt) in &ways {
                let (case, compiler, tracer) = (case.clone(), compiler.clone(), tracers[0].clone());
                let plain =
                    Cell { case, arch, compiler, opt, setting: Arc::default(), tracer, program };
                let under = |setting: &Setting| {
                    let setting = Arc::new(setting.clone());
                    let cell = |tracer: &Arc<Tracer>| Cell {
                        setting: setting.clone(),
                        tracer: tracer.clone(),
                        ..plain.clone()
                    };
                    tracers.iter().map(cell).filter(Cell::applies).collect::<Vec<_>>()
                };
                for setting in
                    settings.of(&plain.case, plain.facts(), |setting| !under(setting).is_empty())
                {
                    if selection.shard.is_none_or(|shard| shard.holds(program)) {
                        cells.extend(
                            under(&setting).into_iter().map(|cell| Cell { program, ..cell }),
                        );
                    }
                    program += 1;
                }
                if cells.len() > MOST_CELLS {
                    return Err(Error::Other(format!(
                        "the plan has over {MOST_CELLS} cells; narrow it, or use --pairwise or --shard"
                    )));
                }
            }
            left_out.extend((program == before).then(|| case.name.clone()));
        }
        if cells.is_empty() {
            return Err(Error::Other(match program {
                0 => match settings.ruled_out {
                    Some(reason) => format!("nothing to run: {reason}"),
                    None => "nothing to run: the cases need another compiler or tracer, or their `only:` rules these cells out".into(),
                },
                _ => format!("nothing to run: there are more shards than programs, which number {program}"),
            }));
        }
        let (required, varied) = (profile.required, profile.settings.into_keys().collect());
        Ok(Self {
            cells,
            left_out,
            required,
            varied,
            guest: matrix.guest,
            timeouts: matrix.timeouts,
            selection,
        })
    }

    /// Gives the built-in tracer the cells whose bpftrace is missing, unless the user or a required
    /// profile has asked for that one. Returns a sentence for each replacement.
    pub fn fall_back_on_builtin(&mut self, cache: &Cache) -> Vec<String> {
        if self.required || !self.selection.tracers.is_empty() {
            return Vec::new();
        }
        let (tools, builtin) = (Tools::new(self, cache), Arc::new(Tracer::builtin()));
        let (mut remarks, mut taken, mut cells) = (BTreeSet::new(), BTreeSet::new(), Vec::new());
        for cell in &self.cells {
            let other = Cell { tracer: builtin.clone(), ..cell.clone() };
            let can_stand_in = || other.applies() && tools.tracer(&builtin, cell.arch).is_ok();
            let is_bpftrace = cell.tracer.family == TracerFamily::Bpftrace;
            let missing =
                is_bpftrace.then(|| tools.tracer(&cell.tracer, cell.arch).err()).flatten();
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

    /// What selects `cell` alone, given its case.
    pub(crate) fn selection_of(&self, cell: &Cell) -> Selection {
        let is_needed =
            |axis: &Axis| self.varied.contains(axis) || cell.setting.chosen(*axis).is_some();
        let value = |axis| (axis, vec![cell.setting.get(axis).to_owned()]);
        Selection {
            architectures: vec![cell.arch],
            compilers: vec![cell.compiler.name.clone()],
            opts: vec![cell.opt],
            tracers: vec![cell.tracer.name.clone()],
            settings: Axis::ALL.into_iter().filter(is_needed).map(value).collect(),
            shard: None,
            ..self.selection.clone()
        }
    }

    /// A command that runs the case at `selector` in a cell like `cell`.
    pub fn repeat_command(&self, cell: &Cell, selector: &str) -> String {
        let prefix = if selector.starts_with('-') { "./" } else { "" };
        self.selection_of(cell).command(&["test", &format!("{prefix}{selector}")])
    }

    /// The command that fetches what this plan needs.
    pub fn setup_command(&self) -> String {
        Selection { opts: Vec::new(), ..self.selection.clone() }.command(&["setup"])
    }
}
