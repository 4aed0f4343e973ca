//! What only some cells need besides a compiler: a linker, a header, and the flags of a setting.

use std::path::{Path, PathBuf};

use usdt_notes::Arch;

use super::c::{package_for, program_for};
use crate::arch::platform;
use crate::case::Kind;
use crate::error::{At, Result};
use crate::files::write_file;
use crate::matrix::{Axis, Family};
use crate::process::{Command, find_program};
use crate::{Cell, Missing};

const FOLDER: &str = "extras";
/// Apart from that, as compilers search a folder of system headers last, however else it is named.
const HEADER_FOLDER: &str = "header";

#[derive(Debug, Default)]
pub(crate) struct Extras {
    /// Its name for `-fuse-ld`, and its program.
    linker: Option<(String, PathBuf)>,
    /// The folder that holds `sdt.h`.
    sdt: Option<PathBuf>,
    /// What stands in for `usdt.h`, as the axis has it.
    header: Option<String>,
    objdump: PathBuf,
}

impl Extras {
    pub fn find(cell: &Cell) -> Result<Self, Missing> {
        let directives = cell.case.directives(cell.facts());
        let own = directives
            .iter()
            .rev()
            .find_map(|d| if let Kind::Linker(name) = d.kind { Some(name) } else { None });
        // lld reads only the intermediate code of its own version of LLVM, or an older one.
        let is_llvm_lto =
            cell.compiler.family == Family::Clang && cell.setting.chosen(Axis::Lto).is_some();
        let llvm = cell.compiler.version.as_deref().filter(|_| is_llvm_lto);
        let linker = own.or(cell.setting.chosen(Axis::Linker));
        let linker = linker.map(|name| Ok((name.to_owned(), find_linker(name, cell.arch, llvm)?)));
        let header = cell.setting.chosen(Axis::Header);
        let uses_sdt =
            header == Some("sdt") || cell.case.sources.iter().any(|source| source.uses_sdt);
        let (linker, sdt) = Missing::both(linker.transpose(), uses_sdt.then(find_sdt).transpose())?;
        // It comes with the assembler and linker that every compiler here needs.
        let objdump = program_for("objdump", cell.arch).into();
        Ok(Self { linker, sdt, header: header.map(str::to_owned), objdump })
    }

    /// Links them into the build folder, since a cross compiler looks in none of their own places.
    pub(super) fn place_in(&self, folder: &Path) -> Result<()> {
        let (header, folder) = (folder.join(HEADER_FOLDER).join("usdt.h"), folder.join(FOLDER));
        let linker =
            self.linker.iter().map(|(name, program)| (format!("ld.{name}"), program.clone()));
        for (name, target) in linker.chain(self.sdt_headers()) {
            let link = folder.join(name);
            std::fs::create_dir_all(link.parent().unwrap_or(&folder)).at(&link)?;
            std::os::unix::fs::symlink(target, &link).at(&link)?;
        }
        match self.header.as_deref() {
            Some("sdt") => write_file(&header, include_str!("over_sdt.h")),
            Some(file) => write_file(&header, std::fs::read(file).at(file)?),
            None => Ok(()),
        }
    }

    fn sdt_headers(&self) -> impl Iterator<Item = (String, PathBuf)> {
        let both = |from: &PathBuf| {
            ["sdt.h", "sdt-config.h"].map(|name| (format!("sys/{name}"), from.join(name)))
        };
        self.sdt.iter().flat_map(both)
    }

    fn header_file(&self) -> Option<PathBuf> {
        std::path::absolute(self.header.as_ref().filter(|header| *header != "sdt")?).ok()
    }

    pub fn linker(&self) -> Option<&Path> {
        self.linker.as_ref().map(|(_, program)| &**program)
    }

    /// The headers that a build reads through its own folder.
    pub(super) fn headers(&self) -> impl Iterator<Item = PathBuf> {
        self.sdt_headers().map(|(_, file)| file).chain(self.header_file())
    }

    /// These must come before the folder with our own header.
    pub(super) fn compile_flags(&self) -> Vec<PathBuf> {
        let own = self.header.iter().map(|_| format!("-I{HEADER_FOLDER}").into());
        let beside = self
            .header_file()
            .and_then(|file| Some(["-idirafter".into(), file.parent()?.to_owned()]));
        let system = self.sdt.iter().map(|_| format!("-isystem{FOLDER}").into());
        own.chain(beside.into_iter().flatten()).chain(system).collect()
    }

    pub(super) fn link_flags(&self) -> Vec<String> {
        let flags =
            |(name, _): &(String, PathBuf)| [format!("-B{FOLDER}"), format!("-fuse-ld={name}")];
        self.linker.iter().flat_map(flags).collect()
    }

    /// The instructions of `function` up to its first return: the path that falls through.
    pub fn disassemble(&self, files: &[PathBuf], function: &str) -> Result<Vec<String>> {
        let objdump = Command::new(&self.objdump)
            .args(["--no-show-raw-insn", &format!("--disassemble={function}")]);
        let listing = objdump.args(files).output(Command::QUERY_DEADLINE)?;
        let mut instructions = Vec::new();
        for (_, text) in listing.lines().filter_map(|line| line.split_once(":\t")) {
            instructions.push(text.split_whitespace().collect::<Vec<_>>().join(" "));
            if text.trim() == "ret" {
                break;
            }
        }
        Ok(instructions)
    }
}

fn find_linker(name: &str, arch: Arch, llvm: Option<&str>) -> Result<PathBuf, Missing> {
    let tool = format!("ld.{name}");
    let (program, package) = match (name, llvm) {
        ("bfd", _) => (program_for(&tool, arch), package_for("binutils", arch)),
        ("gold", _) => {
            // Before Debian 13 it comes with the rest of binutils, and has no package of its own.
            find_linker("bfd", arch, None)?;
            (program_for(&tool, arch), package_for("binutils-gold", arch))
        }
        ("lld", Some(version)) => (format!("{tool}-{version}"), format!("lld-{version}")),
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
