//! Finds what the cells of a plan need, once each, and says what is missing.

use std::collections::BTreeSet;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use usdt_notes::Arch;

use crate::arch::platform;
use crate::case::Language;
use crate::fetch::{Cache, Recipe, Root};
use crate::machine::{self, Machine};
use crate::matrix::{Tracer, TracerFamily};
use crate::process::Command;
use crate::sync::Memo;
use crate::toolchain::{Extras, Toolchain};
use crate::tracer::{Driver, Launch, LibbpfKit, Source};
use crate::{Cell, Missing, Plan};

type Found<T> = Result<Arc<T>, Missing>;

/// The compilers, machines and tracers of a plan, as they were when first asked for.
pub struct Tools<'a> {
    pub(crate) plan: &'a Plan,
    cache: &'a Cache,
    toolchains: Memo<(String, Arch), Found<Toolchain>>,
    /// With whether it is the host.
    machines: Memo<(Arch, bool), Found<Machine>>,
    tracers: Memo<(String, Arch), Found<Station>>,
}

/// A tracer on its machine.
pub(crate) struct Station {
    pub name: String,
    pub arch: Arch,
    pub machine: Arc<Machine>,
    pub driver: Driver,
}

/// All that one cell needs.
pub(crate) struct Kit {
    pub toolchain: Arc<Toolchain>,
    pub extras: Extras,
    pub station: Arc<Station>,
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

    /// Each compiler and tracer of the plan, and each further tool that is missing under the name
    /// of a case that needs it, for each architecture.
    pub fn needs(&self) -> Vec<Need> {
        let (mut needs, mut seen, mut lacking) = (Vec::new(), BTreeSet::new(), BTreeSet::new());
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
                let describe = |station: Arc<Station>| {
                    format!(
                        "{}, on {}",
                        station.driver.launch.origin,
                        station.machine.description()
                    )
                };
                let state = self.tracer(&cell.tracer, arch).map(describe);
                needs.push(Need { name: tracer.clone(), arch, state });
            }
            let missing = Extras::find(cell).err();
            if let Some(missing) = missing.filter(|one| lacking.insert((one.problem.clone(), arch)))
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

    /// The commands that `cell`'s compiler links with and, if it is rustc, compiles with, for
    /// building something other than a case.
    pub fn compiler_commands(&self, cell: &Cell) -> Result<Vec<String>, Missing> {
        Ok(self.toolchain(cell)?.commands().map(Command::line).collect())
    }

    pub(crate) fn kit(&self, cell: &Cell) -> Result<Kit, Missing> {
        let for_build = Missing::both(self.toolchain(cell), Extras::find(cell));
        let ((toolchain, extras), station) =
            Missing::both(for_build, self.tracer(&cell.tracer, cell.arch))?;
        Ok(Kit { toolchain, extras, station })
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
        let usdt = self.plan.selection.usdt.as_deref().unwrap_or(Path::new("usdt"));
        Source::of(tracer, arch, machine::is_host(self.plan, arch, tracer.family), usdt)
    }

    fn machine(&self, arch: Arch, is_host: bool) -> Found<Machine> {
        let guests = || {
            let (mut seen, mut roots) = (BTreeSet::new(), Vec::new());
            for tracer in
                self.plan.cells.iter().map(|cell| &cell.tracer).filter(|one| seen.insert(&one.name))
            {
                match self.source(tracer, arch) {
                    Ok(Source::Debian(root)) if !roots.contains(&root) => roots.push(root),
                    _ => {}
                }
            }
            Machine::guests(self.plan, arch, roots, self.cache)
        };
        let find = || if is_host { Machine::host(arch) } else { guests() }.map(Arc::new);
        (*self.machines.get((arch, is_host), find)).clone()
    }

    pub(crate) fn tracer(&self, tracer: &Tracer, arch: Arch) -> Found<Station> {
        let find = || {
            let is_host = machine::is_host(self.plan, arch, tracer.family);
            let machine = self.machine(arch, is_host);
            let launch = match self.source(tracer, arch)? {
                Source::Installed(file) => self.installed(tracer.family, file, arch),
                Source::Debian(root) => {
                    self.fetched(tracer.family, &root, is_host, machine.as_deref().ok())
                }
            };
            let (machine, launch) = Missing::both(machine, launch)?;
            Ok(Arc::new(Station {
                name: tracer.name.clone(),
                arch,
                machine,
                driver: Driver::new(launch, arch),
            }))
        };
        (*self.tracers.get((tracer.name.clone(), arch), find)).clone()
    }

    fn installed(
        &self,
        family: TracerFamily,
        file: PathBuf,
        arch: Arch,
    ) -> Result<Launch, Missing> {
        let libbpf = (family == TracerFamily::Libbpf)
            .then(|| LibbpfKit::find(&file, arch, self.cache))
            .transpose()?;
        let command = match libbpf {
            Some(_) => LibbpfKit::command(None),
            None => Command::new(&file),
        };
        Ok(Launch { family, command, origin: file.display().to_string(), file, libbpf })
    }

    /// Without a machine, only what else is missing matters.
    fn fetched(
        &self,
        family: TracerFamily,
        root: &Root,
        is_host: bool,
        machine: Option<&Machine>,
    ) -> Result<Launch, Missing> {
        let recipe = if is_host { Recipe::Folder } else { Recipe::Disk };
        // Its loader is built on the host, even for a guest.
        let libbpf = (family == TracerFamily::Libbpf).then(|| {
            let folder = Recipe::Folder(root.clone()).locate(self.cache);
            let (folder, _) = Missing::both(folder, LibbpfKit::compilers(root.arch, self.cache))?;
            let library =
                folder.join("usr/lib").join(platform(root.arch).triple).join("libbpf.so.1");
            LibbpfKit::find(&library, root.arch, self.cache)
        });
        let (cached, libbpf) =
            Missing::both(recipe(root.clone()).locate(self.cache), libbpf.transpose())?;
        let too_late =
            || Missing::advice("the tracer was set up after this run began", "run again");
        let folder = machine
            .map_or(Some(cached.clone()), |machine| machine.path_of(&cached))
            .ok_or_else(too_late)?;
        let command = match libbpf {
            Some(_) => LibbpfKit::command(Some(root.loader(&folder))),
            None => root.command(&folder, family.name()),
        };
        let (origin, file) = (format!("from Debian {}", root.suite), Cache::mark_of(&cached));
        Ok(Launch { family, command, origin, file, libbpf })
    }
}
