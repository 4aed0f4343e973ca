//! What a bundle must hold for a plan to run on another machine.

use std::collections::BTreeSet;

use crate::host::platform::is_native;
use crate::host::{Cache, Download, Missing, Recipe, Root};
use crate::machine::Machine;
use crate::plan::{Cell, Plan};
use crate::toolchain::Toolchain;
use crate::tracer::{Needs, Source};

impl Plan {
    /// All of Debian's that the plan could need on a host of this architecture, with root or
    /// without, and whatever tracers are installed there.
    pub fn portable_downloads(&self) -> Vec<Download> {
        let (mut compilers, mut tracers, mut all) = (BTreeSet::new(), BTreeSet::new(), Vec::new());
        let mut add = |download: Download| {
            if download.is_debians() && !all.contains(&download) {
                all.push(download);
            }
        };
        for cell in &self.cells {
            if compilers.insert((&cell.compiler.name, cell.arch)) {
                let found = Toolchain::find(&cell.compiler, cell.arch, &Cache::empty());
                downloads_of(found).for_each(&mut add);
            }
            if tracers.insert((&cell.tracer.name, cell.arch)) {
                for_tracer(cell, self.choices.always_guest).into_iter().for_each(&mut add);
            }
        }
        all
    }
}

fn downloads_of<T>(found: Result<T, Missing>) -> impl Iterator<Item = Download> {
    found.err().into_iter().flat_map(|missing| missing.downloads)
}

fn for_tracer(Cell { tracer, arch, .. }: &Cell, always_guest: bool) -> Vec<Download> {
    let Some((package, suite)) = tracer.family.debian_package().zip(tracer.debian.as_ref()) else {
        return Vec::new();
    };
    let (root, mut recipes) = (Root::new(suite, *arch, [package]), Vec::new());
    let may_be_on_host = is_native(*arch) && !always_guest;
    if may_be_on_host {
        recipes.push(Recipe::Folder(root.clone()));
    }
    if !may_be_on_host || tracer.family.needs() == Needs::NativeProgramAndRoot {
        recipes.extend(Machine::recipes_for_guests(*arch).chain([Recipe::Disk(root.clone())]));
    }
    let helpers = tracer.family.helpers(&Source::Debian(root), *arch, &Cache::empty());
    recipes.into_iter().map(Download).chain(downloads_of(helpers)).collect()
}
