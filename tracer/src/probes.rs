//! The probes of one process, at run-time addresses.

use std::collections::{BTreeSet, HashMap};
use std::sync::Arc;

use usdt_notes::Stopped;

use crate::event::Hit;
use crate::image::{Image, Trap};
use crate::memory::{Blocks, Memory};
use crate::options::Options;

/// A file, where it is loaded.
#[derive(Clone, Debug)]
pub(crate) struct Module {
    pub image: Arc<Image>,
    pub bias: u64,
}

impl PartialEq for Module {
    fn eq(&self, other: &Self) -> bool {
        Arc::ptr_eq(&self.image, &other.image) && self.bias == other.bias
    }
}

impl Module {
    pub fn traps(&self) -> impl Iterator<Item = (u64, &Trap)> {
        self.image.traps.iter().map(|(address, trap)| (address.wrapping_add(self.bias), trap))
    }

    /// The address of each semaphore, once, so that one which probes share is raised only by 1.
    pub fn semaphores(&self) -> BTreeSet<u64> {
        self.image
            .probes()
            .filter_map(|probe| Some(probe.semaphore?.wrapping_add(self.bias)))
            .collect()
    }
}

/// A set of modules, which never changes, so that forked processes and signal handlers can share it.
#[derive(Debug, Default)]
pub(crate) struct Probes {
    pub modules: Vec<Module>,
    /// The index of the module that each breakpoint is in.
    owners: HashMap<u64, usize>,
}

/// A breakpoint that a thread has reached.
pub(crate) struct ReachedTrap<'a> {
    probes: &'a Probes,
    bias: u64,
    trap: &'a Trap,
}

/// A stopped thread's registers, however they are got.
pub(crate) trait Thread: Memory {
    fn general(&mut self, number: u8) -> Option<u64>;
    fn vector(&mut self, number: u8) -> Option<[u8; 16]>;
    fn thread_pointer(&mut self) -> Option<u64>;
}

impl Probes {
    pub fn new(modules: Vec<Module>) -> Self {
        let each = modules.iter().enumerate();
        let owners =
            each.flat_map(|(index, module)| module.traps().map(move |(at, _)| (at, index)));
        Self { owners: owners.collect(), modules }
    }

    pub fn at(&self, address: u64) -> Option<ReachedTrap<'_>> {
        let Module { image, bias } = &self.modules[*self.owners.get(&address)?];
        Some(ReachedTrap {
            probes: self,
            bias: *bias,
            trap: image.traps.get(&address.wrapping_sub(*bias))?,
        })
    }
}

impl ReachedTrap<'_> {
    pub fn resume_address(&self) -> u64 {
        self.trap.resume.wrapping_add(self.bias)
    }

    /// Whether the loader is telling us that the set of files may have changed.
    pub fn is_loader(&self) -> bool {
        self.trap.probes.is_empty()
    }

    /// Gives `report` a hit for each probe here.
    pub fn hits(
        &self,
        thread: &mut impl Thread,
        (pid, tid): (u32, u32),
        options: &Options,
        mut report: impl FnMut(Hit<'_>),
    ) {
        let mut view = HitReader { thread, blocks: Blocks::default(), probes: self.probes };
        for probe in &self.trap.probes {
            report(Hit {
                probe,
                bias: self.bias,
                thread: &mut view,
                limit: options.limit,
                pid,
                tid,
            });
        }
    }
}

struct HitReader<'a, T> {
    thread: &'a mut T,
    blocks: Blocks,
    probes: &'a Probes,
}

impl<T: Thread> Stopped for HitReader<'_, T> {
    fn general(&mut self, number: u8) -> Option<u64> {
        self.thread.general(number)
    }

    fn vector(&mut self, number: u8) -> Option<[u8; 16]> {
        self.thread.vector(number)
    }

    fn thread_pointer(&mut self) -> Option<u64> {
        self.thread.thread_pointer()
    }

    fn read(&mut self, address: u64, buffer: &mut [u8]) -> usize {
        self.blocks.read(self.thread, address, buffer)
    }

    fn export(&mut self, name: &str) -> Option<u64> {
        let address =
            |module: &Module| Some(module.image.file()?.export(name)?.wrapping_add(module.bias));
        let mut all = self.probes.modules.iter().filter_map(address);
        all.next().filter(|_| all.next().is_none())
    }
}
