//! The probes of one process, at run-time addresses.

use std::collections::BTreeMap;

use usdt_notes::Stopped;

use crate::event::Hit;
use crate::options::Options;
use crate::system::image::Trap;
use crate::system::memory::{Blocks, Memory};
use crate::system::module::Module;

/// It is copied before it changes, so that forked processes and signal handlers can share it.
#[derive(Clone, Debug, Default, PartialEq)]
pub(crate) struct Probes {
    /// Every file that was seen, by where it starts. Some may have been unloaded since.
    pub modules: BTreeMap<u64, Module>,
    /// The module that each breakpoint belongs to.
    pub breakpoints: BTreeMap<u64, Module>,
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
    /// These modules, with a breakpoint at each of their traps.
    pub fn new(modules: &[Module]) -> Self {
        let mut probes = Self::default();
        for module in modules {
            probes.modules.insert(module.start(), module.clone());
            probes.breakpoints.extend(module.traps().map(|(at, _)| (at, module.clone())));
        }
        probes
    }

    pub fn at(&self, address: u64) -> Option<ReachedTrap<'_>> {
        let Module { image, bias, .. } = self.breakpoints.get(&address)?;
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
        time: u64,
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
                time,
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
        let mut all = self.probes.modules.values().filter_map(|module| {
            let address = module.image.file()?.export(name)?.wrapping_add(module.bias);
            module.is_loaded(self.thread).then_some(address)
        });
        all.next().filter(|_| all.next().is_none())
    }
}
