//! What only some cases need besides a compiler.

use std::path::{Path, PathBuf};

use usdt_notes::Arch;

use super::c::{package_for, program_for};
use crate::Missing;
use crate::arch::platform;
use crate::case::{Case, Directive, Kind};
use crate::error::{At, Result};
use crate::process::{Command, find_program};

#[derive(Debug, Default)]
pub(crate) struct Extras {
    /// Its name for `-fuse-ld`, and its program.
    linker: Option<(&'static str, PathBuf)>,
    /// The folder that holds `sdt.h`.
    sdt: Option<PathBuf>,
    objdump: PathBuf,
}

impl Extras {
    pub fn find(case: &Case, directives: &[&Directive], arch: Arch) -> Result<Self, Missing> {
        let linker = directives
            .iter()
            .rev()
            .find_map(|d| if let Kind::Linker(name) = d.kind { Some(name) } else { None });
        let linker = linker.map(|name| Ok((name, find_linker(name, arch)?))).transpose();
        let sdt = case.sources.iter().any(|source| source.uses_sdt).then(find_sdt).transpose();
        let (linker, sdt) = Missing::both(linker, sdt)?;
        // It comes with the assembler and linker that every compiler here needs.
        Ok(Self { linker, sdt, objdump: program_for("objdump", arch).into() })
    }

    /// Links them into the build folder, since a cross compiler looks in none of their own places.
    pub(super) fn place_in(&self, folder: &Path) -> Result<()> {
        let linker =
            self.linker.iter().map(|(name, program)| (format!("ld.{name}"), program.clone()));
        let headers = self.sdt.iter().flat_map(|from| {
            ["sdt.h", "sdt-config.h"].map(|name| (format!("sys/{name}"), from.join(name)))
        });
        linker.chain(headers).try_for_each(|(name, target)| {
            let link = folder.join("extras").join(name);
            std::fs::create_dir_all(link.parent().unwrap_or(folder)).at(&link)?;
            std::os::unix::fs::symlink(target, &link).at(&link)
        })
    }

    pub(super) fn compile_flags(&self) -> Vec<String> {
        self.sdt.iter().map(|_| "-isystemextras".to_owned()).collect()
    }

    pub(super) fn link_flags(&self) -> Vec<String> {
        self.linker
            .iter()
            .flat_map(|(name, _)| ["-Bextras".to_owned(), format!("-fuse-ld={name}")])
            .collect()
    }

    /// The instructions of `function` up to its first return: the path that falls through.
    pub fn disassemble(&self, file: &Path, function: &str) -> Result<Vec<String>> {
        let objdump = Command::new(&self.objdump)
            .args(["--no-show-raw-insn", &format!("--disassemble={function}")]);
        let mut instructions = Vec::new();
        for (_, text) in objdump
            .arg(file)
            .output(Command::QUERY_DEADLINE)?
            .lines()
            .filter_map(|line| line.split_once(":\t"))
        {
            instructions.push(text.split_whitespace().collect::<Vec<_>>().join(" "));
            if text.trim() == "ret" {
                break;
            }
        }
        Ok(instructions)
    }
}

fn find_linker(name: &str, arch: Arch) -> Result<PathBuf, Missing> {
    let tool = format!("ld.{name}");
    let (program, package) = match name {
        "bfd" => (program_for(&tool, arch), package_for("binutils", arch)),
        "gold" => {
            // Before Debian 13 it comes with the rest of binutils, and has no package of its own.
            find_linker("bfd", arch)?;
            (program_for(&tool, arch), package_for("binutils-gold", arch))
        }
        _ => (tool, name.to_owned()),
    };
    find_program(&program).ok_or_else(|| Missing::package(&program, package))
}

/// The header is the same for every architecture.
fn find_sdt() -> Result<PathBuf, Missing> {
    let triples = Arch::ALL.map(|arch| platform(arch).triple);
    let mut folders = triples
        .into_iter()
        .chain([""])
        .map(|triple| Path::new("/usr/include").join(triple).join("sys"));
    folders
        .find(|folder| folder.join("sdt.h").exists())
        .ok_or_else(|| Missing::package("sys/sdt.h", "systemtap-sdt-dev"))
}
