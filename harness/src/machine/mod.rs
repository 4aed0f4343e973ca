//! Machines run jobs, and know nothing of what is in them.

mod guest;
mod host;
mod job;
mod qemu;

use std::path::{Path, PathBuf};
use std::sync::Mutex;
use std::time::Duration;

use usdt_notes::Arch;

use crate::arch::{is_native, platform};
use crate::error::Result;
use crate::fetch::{Cache, Recipe, Root};
use crate::process::{find_program, lock};
use crate::{Missing, Plan};
use guest::Guest;
pub(crate) use job::{Job, Program, Ran};
use qemu::Qemu;

/// Where programs of one architecture are traced.
pub(crate) enum Machine {
    Host,
    Guests(Pool),
}

/// Guests that stay up between jobs. One boots whenever none is idle.
pub(crate) struct Pool {
    qemu: Qemu,
    boot_deadline: Duration,
    idle: Mutex<Vec<Guest>>,
}

/// Whether the plan's programs for `arch` run on the host itself.
pub(crate) fn is_host(plan: &Plan, arch: Arch) -> bool {
    is_native(arch) && !plan.selection.always_guest && host::can_trace()
}

impl Machine {
    /// `roots` are those that jobs may use. A guest gets a disk for each that the cache has.
    pub fn find(plan: &Plan, arch: Arch, roots: Vec<Root>, cache: &Cache) -> Result<Self, Missing> {
        if is_host(plan, arch) {
            return Ok(Self::Host);
        }
        let name = format!("qemu-system-{arch}");
        let program =
            find_program(&name).ok_or_else(|| Missing::package(&name, platform(arch).qemu_package));
        let (program, image) = Missing::both(program, Recipe::Guest(arch).locate(cache))?;
        let disks = roots.into_iter().flat_map(|root| Recipe::Disk(root).locate(cache)).collect();
        Ok(Self::Guests(Pool {
            qemu: Qemu { program, arch, settings: plan.guest, image, disks },
            boot_deadline: plan.timeouts.boot,
            idle: Mutex::default(),
        }))
    }

    /// Where jobs find a root, given its folder in the cache.
    pub fn path_of(&self, cached: &Path) -> Option<PathBuf> {
        match self {
            Self::Host => Some(cached.to_owned()),
            Self::Guests(pool) => {
                let index = pool.qemu.disks.iter().position(|disk| disk == cached)?;
                Some(format!("/roots/{index}").into())
            }
        }
    }

    pub fn description(&self) -> &'static str {
        match self {
            Self::Host => "the host",
            Self::Guests(pool) if pool.qemu.uses_kvm() => "a KVM guest",
            Self::Guests(_) => "an emulated guest",
        }
    }

    /// Whether a job keeps a core busy. On the host it mostly waits for the kernel to detach probes.
    pub fn is_busy_work(&self) -> bool {
        matches!(self, Self::Guests(_))
    }

    pub fn run(&self, job: &Job, scratch: &Path) -> Result<()> {
        let Self::Guests(pool) = self else { return host::run(job) };
        let idle = lock(&pool.idle).pop();
        let mut guest =
            idle.map_or_else(|| Guest::boot(&pool.qemu, scratch, pool.boot_deadline), Ok)?;
        guest.run(job)?;
        lock(&pool.idle).push(guest);
        Ok(())
    }
}
