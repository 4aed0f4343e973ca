//! Compilers: finding them, and building cases with them.

mod build;
mod c;
mod depfile;
mod extras;
mod linking;
mod rust;
mod support;

use std::path::PathBuf;
use std::sync::OnceLock;

use usdt_notes::Arch;

use crate::Missing;
use crate::fetch::Cache;
use crate::matrix::{Compiler, Family};
use crate::process::{Command, find_program};
use crate::version::Identity;
pub(crate) use build::{Build, LOG};
use c::Drivers;
pub(crate) use c::{any_clang, any_gcc};
pub(crate) use extras::Extras;
pub(crate) use support::Support;

/// A compiler of the matrix, found on this machine, for one target.
pub(crate) struct Toolchain {
    pub identity: Identity,
    /// For rustc, the gcc that it links with, which also compiles a case's C.
    drivers: Drivers,
    rustc: Option<Command>,
    programs: OnceLock<Vec<PathBuf>>,
}

/// As a part of a key in the cache.
impl std::fmt::Debug for Toolchain {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        (&self.identity.line, self.commands().collect::<Vec<_>>()).fmt(f)
    }
}

impl Toolchain {
    pub fn find(compiler: &Compiler, arch: Arch, cache: &Cache) -> Result<Self, Missing> {
        let (drivers, rustc) = match compiler.family {
            Family::Gcc | Family::Clang => (Drivers::find(compiler, arch, cache)?, None),
            Family::Rustc => Missing::both(
                Drivers::any(arch, cache),
                rust::find(compiler, arch, cache).map(Some),
            )?,
        };
        let main = rustc.as_ref().unwrap_or(&drivers.c);
        let identity =
            main.clone().ask(&["--version"]).as_deref().and_then(Identity::parse).ok_or_else(
                || {
                    Missing::advice(
                        format!("`{} --version` gives no version", main.line()),
                        "repair or reinstall it",
                    )
                },
            )?;
        Ok(Self { identity, drivers, rustc, programs: OnceLock::new() })
    }

    /// The C compiler, and then rustc if it is that.
    pub fn commands(&self) -> impl Iterator<Item = &Command> {
        [&self.drivers.c].into_iter().chain(&self.rustc)
    }

    /// Every program that a build may run.
    pub fn programs(&self) -> &[PathBuf] {
        self.programs.get_or_init(|| {
            let helpers = ["cc1", "cc1plus", "lto1", "as", "ld"].into_iter().filter_map(|name| {
                find_program(self.drivers.c.clone().ask(&[&format!("-print-prog-name={name}")])?)
            });
            self.commands()
                .chain(&*self.drivers.cxx)
                .flat_map(Command::files)
                .chain(helpers)
                .collect()
        })
    }

    pub fn cxx(&self) -> Result<Command, Missing> {
        (*self.drivers.cxx).clone()
    }
}

/// The program that `matrix.toml` gives for `arch`.
fn named_program(compiler: &Compiler, arch: Arch) -> Result<PathBuf, Missing> {
    let advice = format!("set `programs.{arch}` under `[compilers.{}]`", compiler.name);
    let program = compiler.programs.get(&arch);
    let program = program.ok_or_else(|| {
        Missing::advice(format!("{} has no {arch} program", compiler.name), &advice)
    })?;
    find_program(program)
        .ok_or_else(|| Missing::advice(format!("{} is not a program", program.display()), advice))
}
