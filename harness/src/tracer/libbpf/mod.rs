//! Drives libbpf, through a loader and a BPF program that are built against the version under test.

use std::fmt::Write;
use std::path::{Path, PathBuf};
use std::sync::OnceLock;

use usdt_notes::Arch;

use super::Request;
use super::watcher::STOP_PROBE;
use crate::arch::platform;
use crate::error::{At, Result};
use crate::fetch::Cache;
use crate::files::write_file;
use crate::machine::Job;
use crate::process::Command;
use crate::toolchain::{any_clang, any_gcc};
use crate::{Failure, Missing};

const SOURCES: [(&str, &str); 3] = [
    ("loader.c", include_str!("loader.c")),
    ("reader.bpf.c", include_str!("reader.bpf.c")),
    ("shared.h", include_str!("shared.h")),
];
/// A copy, since `LD_PRELOAD` would split a path at a space or a colon, and the system's own libbpf
/// would then quietly serve.
const LIBRARY: &str = "libbpf.so";
const PRODUCTS: [&str; 3] = ["loader", "reader.bpf.o", LIBRARY];

/// One build of libbpf, and the compilers for what uses it.
#[derive(Clone, Debug)]
pub(crate) struct Kit {
    library: PathBuf,
    /// The folder that holds `libbpf.h` and `usdt.bpf.h`.
    headers: PathBuf,
    gcc: Command,
    clang: Command,
}

impl Kit {
    /// How a job starts the loader. `dynamic_loader` brings the libraries that libbpf needs.
    pub fn command(dynamic_loader: Option<Command>) -> Command {
        let preload = Command::new("env").arg(format!("LD_PRELOAD=./{LIBRARY}"));
        preload.args(dynamic_loader.into_iter().flat_map(Command::into_words)).arg("./loader")
    }

    /// The headers are beside the library in a source tree, and under `include/bpf` once installed.
    pub fn find(library: &Path, arch: Arch, cache: &Cache) -> Result<Self, Missing> {
        let above = library.ancestors().skip(1).take(3);
        let mut folders = above.flat_map(|folder| [folder.to_owned(), folder.join("include/bpf")]);
        let headers =
            folders.find(|folder| folder.join("usdt.bpf.h").exists()).ok_or_else(|| {
                Missing::advice(
                    format!("there is no usdt.bpf.h near {}", library.display()),
                    "run `make install` for it",
                )
            })?;
        let (gcc, clang) = Self::compilers(arch, cache)?;
        Ok(Self { library: library.to_owned(), headers, gcc, clang })
    }

    pub fn compilers(arch: Arch, cache: &Cache) -> Result<(Command, Command), Missing> {
        Missing::both(any_gcc(arch, cache), any_clang())
    }

    /// What the loader is built from. Half of libbpf's decoding is in `usdt.bpf.h`.
    pub fn inputs(&self) -> impl Iterator<Item = PathBuf> {
        let files = self.headers.read_dir().into_iter().flatten().flatten().map(|file| file.path());
        let headers = files.filter(|file| file.extension().is_some_and(|end| end == "h"));
        headers.chain([&self.gcc, &self.clang].into_iter().flat_map(Command::files))
    }

    fn build(&self, folder: &Path, arch: Arch) -> Result<Vec<Vec<u8>>> {
        SOURCES.iter().try_for_each(|(name, text)| write_file(&folder.join(name), text))?;
        // Only libbpf's own headers, as those around them may be for another C library.
        std::os::unix::fs::symlink(&self.headers, folder.join("bpf")).at(folder)?;
        let (platform, [loader, reader, _]) =
            (platform(arch), PRODUCTS.map(|name| folder.join(name)));
        let common = |compiler: &Command, source: &str| {
            compiler.clone().args(["-O2", "-Wall", "-I"]).arg(folder).arg(folder.join(source))
        };
        let kernel_headers =
            [platform.sysroot().join("include"), Path::new("/usr/include").join(platform.triple)];
        common(&self.clang, "reader.bpf.c")
            .args(["-g", "--target=bpf", "-c", "-o"])
            .arg(&reader)
            .args(platform.bpf_flags)
            .args(kernel_headers.iter().flat_map(|headers| [Path::new("-isystem"), headers]))
            .output(Command::QUERY_DEADLINE)?;
        common(&self.gcc, "loader.c")
            .arg(&self.library)
            .args(["-Wl,--allow-shlib-undefined", "-o"])
            .arg(&loader)
            .output(Command::QUERY_DEADLINE)?;
        [&loader, &reader, &self.library]
            .into_iter()
            .map(|file| std::fs::read(file).at(file))
            .collect()
    }
}

/// The [`PRODUCTS`], built when a job first needs them.
#[derive(Default)]
pub(super) struct Loader(OnceLock<Result<Vec<Vec<u8>>, Failure>>);

impl Loader {
    pub fn add_to(&self, job: &Job, kit: &Kit, arch: Arch) -> Result<(), Failure> {
        let built = self.0.get_or_init(|| {
            let folder = tempfile::tempdir_in(job.folder()).at(job.folder())?;
            Ok(kit.build(folder.path(), arch)?)
        });
        let mut files = PRODUCTS.iter().zip(built.as_ref().map_err(Failure::clone)?);
        Ok(files.try_for_each(|(name, contents)| job.add_file(name, contents))?)
    }
}

/// Writes the loader's orders, which `loader.c` describes, and returns its command.
pub(super) fn prepare(job: &Job, loader: Command, requests: &[&Request<'_>]) -> Result<Command> {
    let (provider, name, _) = STOP_PROBE;
    let mut orders = format!("./stop {provider} {name} -1 0 0 0\n");
    for (index, request) in requests.iter().enumerate() {
        for (watch, (probe, all)) in request.watches.iter().enumerate() {
            let mut reads = Vec::new();
            for (n, wanted) in all.iter().enumerate() {
                reads.extend(wanted.word.then(|| format!(" w {n} 0")));
                reads.extend(wanted.string.then(|| format!(" s {n} {}", super::STRING_LENGTH)));
                reads.extend(
                    wanted
                        .lengths
                        .iter()
                        .filter(|&&length| length > 0)
                        .map(|length| format!(" b {n} {length}")),
                );
            }
            let everywhere = all.iter().take_while(|reads| !reads.is_optional).count();
            for file in request.files_of(probe) {
                let (provider, name, count) = (&probe.provider, &probe.name, reads.len());
                let _ = writeln!(
                    orders,
                    "./{index}/{file} {provider} {name} {index} {watch} {everywhere} {count}{}",
                    reads.concat()
                );
            }
        }
    }
    job.add_file("orders", orders).map(|()| loader.arg("orders"))
}
