//! Puts breakpoints and semaphores into the memory of a process, and takes them out again.

use std::collections::{BTreeMap, HashMap};
use std::io;
use std::sync::Arc;

use crate::arch::native;
use crate::image::Image;
use crate::loaded::{FileId, Maps};
use crate::memory::ProcessMemory;
use crate::options::Options;
use crate::probes::{Module, Probes};
use crate::problem::{Problem, ProblemKind, Warn};

/// The files that have been read so far, with `None` for one that has nothing to trace.
#[derive(Default)]
pub(crate) struct Images(HashMap<FileId, Option<Arc<Image>>>);

impl Images {
    /// The modules that are wholly mapped in the process of `tid`.
    pub fn modules(
        &mut self,
        tid: i32,
        options: &Options,
        warn: Warn<'_>,
    ) -> io::Result<Vec<Module>> {
        let (maps, mut modules) = (Maps::read(tid)?, Vec::new());
        for mapping in maps.code() {
            // An image keeps its file mapped, so no other file can come by the same inode.
            let image = self.0.entry(mapping.file.clone()).or_insert_with(|| {
                let path = mapping.path.display().to_string();
                let opened = maps.open(mapping).inspect_err(|error| {
                    if !mapping.is_memory_file() {
                        let message = format!("not traced: {error}");
                        warn(Problem::in_file(ProblemKind::UntracedFile, &path, message));
                    }
                });
                Image::read(path, opened.ok()?, native::MACHINE, options, warn).map(Arc::new)
            });
            let Some(image) = image.clone() else { continue };
            let Some(bias) = mapping.bias(&image.segments) else { continue };
            let module = Module { image, bias };
            let is_in_place = |semaphore: u64| {
                let mut segments = module.image.segments.iter();
                let holder =
                    segments.find(|one| one.offset_of(semaphore.wrapping_sub(bias)).is_some());
                holder.is_none_or(|holder| maps.has(&mapping.file, holder, bias))
            };
            if module.semaphores().into_iter().all(is_in_place) && !modules.contains(&module) {
                modules.push(module);
            }
        }
        Ok(modules)
    }
}

/// The memory that the threads of a process share, and what we have written into it.
pub(crate) struct AddressSpace {
    pub memory: Arc<ProcessMemory>,
    pub probes: Arc<Probes>,
    /// What we have changed at each address. An entry stays once it is undone, since a process
    /// that was forked before then still has the change.
    changes: BTreeMap<u64, (Module, Change)>,
    is_restored: bool,
}

#[derive(Clone)]
enum Change {
    Breakpoint {
        original: Vec<u8>,
    },
    /// A semaphore, with the count that was left if it has been lowered again.
    Raised {
        lowered_to: Option<u16>,
    },
}

impl AddressSpace {
    pub fn open(tid: i32) -> io::Result<Self> {
        let memory = Arc::new(ProcessMemory::open(tid)?);
        Ok(Self { memory, probes: Arc::default(), changes: BTreeMap::new(), is_restored: false })
    }

    /// The space of a process that was forked from this one's, with a copy of all that we wrote.
    pub fn fork(&self, tid: i32) -> io::Result<Self> {
        Ok(Self { probes: self.probes.clone(), changes: self.changes.clone(), ..Self::open(tid)? })
    }

    /// Takes note of what is loaded now, and returns the modules that are new. It writes nothing,
    /// so that whoever handles a breakpoint can learn of it first.
    pub fn update(&mut self, modules: Vec<Module>) -> Vec<Module> {
        if modules == self.probes.modules {
            return Vec::new();
        }
        self.changes.retain(|_, (module, _)| modules.contains(module));
        let is_new = |module: &&Module| !self.probes.modules.contains(module);
        let added = modules.iter().filter(is_new).cloned().collect();
        self.probes = Arc::new(Probes::new(modules));
        added
    }

    /// Breakpoints come first, so that a probe that finds itself enabled is also seen.
    pub fn arm(&mut self, module: &Module, warn: Warn<'_>) -> io::Result<()> {
        if self.is_restored {
            return Ok(());
        }
        for (address, trap) in module.traps() {
            let mut found = vec![0; trap.original.len()];
            self.memory.read_exact(address, &mut found)?;
            if found != trap.original {
                let probe = trap.probes.first();
                let what = probe.map_or("dlopen".into(), |p| format!("{}:{}", p.provider, p.name));
                let message = format!(
                    "{what} at {address:#x} is not traced: another tracer has changed its code"
                );
                warn(Problem::in_file(ProblemKind::UntracedSite, &module.image.path, message));
                continue;
            }
            self.memory.write(address, native::MACHINE.breakpoint)?;
            self.changes.insert(address, (module.clone(), Change::Breakpoint { original: found }));
        }
        for address in module.semaphores() {
            self.adjust(address, |count| count.saturating_add(1))?;
            self.changes.insert(address, (module.clone(), Change::Raised { lowered_to: None }));
        }
        Ok(())
    }

    /// Whether the breakpoint at `address` is ours, or was.
    pub fn owns(&self, address: u64) -> bool {
        self.changes.contains_key(&address)
    }

    pub fn is_restored(&self) -> bool {
        self.is_restored
    }

    /// Undoes every change, semaphores first, and returns the first error.
    pub fn restore(&mut self) -> io::Result<()> {
        if std::mem::replace(&mut self.is_restored, true) {
            return Ok(());
        }
        let (mut changes, mut result) = (std::mem::take(&mut self.changes), Ok(()));
        for (&address, (_, change)) in &mut changes {
            if let Change::Raised { lowered_to } = change {
                // A child may have been forked before or after its parent's was lowered.
                let lower = |count: u16| count.saturating_sub((Some(count) != *lowered_to).into());
                result =
                    result.and(self.adjust(address, lower).map(|count| *lowered_to = Some(count)));
            }
        }
        for (&address, (_, change)) in &changes {
            if let Change::Breakpoint { original } = change {
                result = result.and(self.memory.write(address, original));
            }
        }
        self.changes = changes;
        result
    }

    fn adjust(&self, address: u64, change: impl FnOnce(u16) -> u16) -> io::Result<u16> {
        let mut bytes = [0; 2];
        self.memory.read_exact(address, &mut bytes)?;
        let count = change(u16::from_ne_bytes(bytes));
        self.memory.write(address, &count.to_ne_bytes()).map(|()| count)
    }
}
