//! Finds what the cells of a plan need, once each, and says what is missing.

use std::collections::BTreeSet;
use std::sync::Arc;

use usdt_notes::Arch;

use crate::case::Language;
use crate::fetch::{Cache, Recipe, Root};
use crate::machine::{self, Machine};
use crate::matrix::Tracer;
use crate::memo::Memo;
use crate::process::Command;
use crate::toolchain::{Extras, Toolchain};
use crate::tracer::{Bpftrace, Source};
use crate::{Cell, Missing, Plan};

type Found<T> = Result<Arc<T>, Missing>;

/// The compilers, machines and tracers of a plan, as they were when first asked for.
pub struct Tools<'a> {
    pub(crate) plan: &'a Plan,
    cache: &'a Cache,
    toolchains: Memo<(String, Arch), Found<Toolchain>>,
    machines: Memo<Arch, Found<Machine>>,
    tracers: Memo<(String, Arch), Result<Command, Missing>>,
}

/// All that one cell needs.
pub(crate) struct Kit {
    pub toolchain: Arc<Toolchain>,
    pub extras: Extras,
    pub machine: Arc<Machine>,
    /// Starts the tracer on that machine.
    pub tracer: Command,
}

/// One line of `usdt doctor`.
#[derive(Debug)]
pub struct Need {
    /// The compiler, tracer or case, by its name.
    pub name: String,
    /// The architecture that it is needed for.
    pub arch: Arch,
    /// What was found, or what is missing.
    pub state: Result<String, Missing>,
}

impl<'a> Tools<'a> {
    /// Looks for nothing yet.
    pub fn new(plan: &'a Plan, cache: &'a Cache) -> Self {
        Self {
            plan,
            cache,
            toolchains: Memo::default(),
            machines: Memo::default(),
            tracers: Memo::default(),
        }
    }

    /// Each compiler and tracer of the plan, and each case that lacks a tool of its own, for each
    /// architecture.
    pub fn needs(&self) -> Vec<Need> {
        let (mut needs, mut seen) = (Vec::new(), BTreeSet::new());
        // C++ cells come first, since a compiler that serves them serves the rest.
        let mut cells: Vec<_> = self.plan.cells.iter().collect();
        cells.sort_by_key(|cell| !cell.case.has(Language::Cxx));
        for cell in cells {
            let (compiler, tracer, arch) = (&cell.compiler.name, &cell.tracer.name, cell.arch);
            if seen.insert((compiler, arch)) {
                let state = self.toolchain(cell).map(|toolchain| toolchain.identity.line.clone());
                needs.push(Need { name: compiler.clone(), arch, state });
            }
            if seen.insert((tracer, arch)) {
                let state = self.tracer(cell).and_then(|_| self.describe_tracer(cell));
                needs.push(Need { name: tracer.clone(), arch, state });
            }
            if let Some(missing) =
                extras(cell).err().filter(|_| seen.insert((&cell.case.name, arch)))
            {
                needs.push(Need { name: cell.case.name.clone(), arch, state: Err(missing) });
            }
        }
        needs.sort_by(|a, b| (a.arch, &a.name).cmp(&(b.arch, &b.name)));
        needs
    }

    /// What `cell` lacks, if anything.
    pub fn missing(&self, cell: &Cell) -> Option<Missing> {
        self.kit(cell).err()
    }

    pub(crate) fn kit(&self, cell: &Cell) -> Result<Kit, Missing> {
        let for_build = Missing::both(self.toolchain(cell), extras(cell));
        let ((toolchain, extras), tracer) = Missing::both(for_build, self.tracer(cell))?;
        Ok(Kit { toolchain, extras, tracer, machine: self.machine(cell.arch)? })
    }

    fn toolchain(&self, cell: &Cell) -> Found<Toolchain> {
        let find = || Toolchain::find(&cell.compiler, cell.arch, self.cache).map(Arc::new);
        let toolchain =
            (*self.toolchains.get((cell.compiler.name.clone(), cell.arch), find)).clone()?;
        if cell.case.has(Language::Cxx) {
            toolchain.cxx()?;
        }
        Ok(toolchain)
    }

    fn source(&self, tracer: &Tracer, arch: Arch) -> Result<Source, Missing> {
        Source::of(tracer, arch, machine::is_host(self.plan, arch))
    }

    fn machine(&self, arch: Arch) -> Found<Machine> {
        let find = || {
            let mut tracers: Vec<_> = self.plan.cells.iter().map(|cell| &*cell.tracer).collect();
            tracers.sort_by_key(|tracer| &tracer.debian);
            tracers.dedup_by_key(|tracer| &tracer.debian);
            let roots = tracers.into_iter().filter_map(|tracer| match self.source(tracer, arch) {
                Ok(Source::Debian(root)) => Some(root),
                _ => None,
            });
            Machine::find(self.plan, arch, roots.collect::<Vec<Root>>(), self.cache).map(Arc::new)
        };
        (*self.machines.get(arch, find)).clone()
    }

    fn tracer(&self, cell: &Cell) -> Result<Command, Missing> {
        let find = || {
            let root = match self.source(&cell.tracer, cell.arch)? {
                Source::Installed(program) => return Ok(Command::new(program)),
                Source::Debian(root) => root,
            };
            let recipe =
                if machine::is_host(self.plan, cell.arch) { Recipe::Folder } else { Recipe::Disk };
            let (machine, cached) =
                Missing::both(self.machine(cell.arch), recipe(root.clone()).locate(self.cache))?;
            let too_late =
                || Missing::advice("the tracer was set up after this run began", "run again");
            Ok(root.command(&machine.path_of(&cached).ok_or_else(too_late)?, Bpftrace::PROGRAM))
        };
        (*self.tracers.get((cell.tracer.name.clone(), cell.arch), find)).clone()
    }

    fn describe_tracer(&self, cell: &Cell) -> Result<String, Missing> {
        let origin = match self.source(&cell.tracer, cell.arch)? {
            Source::Installed(program) => program.display().to_string(),
            Source::Debian(root) => format!("from Debian {}", root.suite),
        };
        Ok(format!("{origin}, on {}", self.machine(cell.arch)?.description()))
    }
}

fn extras(cell: &Cell) -> Result<Extras, Missing> {
    Extras::find(&cell.case, &cell.case.directives(cell.facts()), cell.arch)
}
