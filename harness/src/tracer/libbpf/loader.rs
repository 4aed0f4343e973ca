//! Builds the loader and its BPF program against the libbpf under test.

use std::path::{Path, PathBuf};

use usdt_notes::Architecture;

use crate::base::error::{At, Result};
use crate::base::files::write_file;
use crate::base::process::Command;
use crate::base::system;
use crate::host::platform::platform;
use crate::host::{Cache, Missing};
use crate::toolchain::{any_clang, any_gcc};
use crate::tracer::family::HelperFiles;

const SOURCES: [(&str, &str); 3] = [
    ("loader.c", include_str!("loader.c")),
    ("reader.bpf.c", include_str!("reader.bpf.c")),
    ("shared.h", include_str!("shared.h")),
];
/// Jobs get a copy, since `LD_PRELOAD` would split a path at a space or a colon, and the system's own libbpf
/// would then quietly serve.
const LIBRARY: &str = "libbpf.so";
const PRODUCTS: [&str; 3] = ["loader", "reader.bpf.o", LIBRARY];

/// One build of libbpf, and the compilers for what uses it.
pub(super) struct Loader {
    library: PathBuf,
    /// The folder that holds `libbpf.h` and `usdt.bpf.h`.
    headers: PathBuf,
    gcc: Command,
    clang: Command,
}

impl Loader {
    /// How a job starts the loader. `dynamic_loader` brings the libraries that libbpf needs.
    pub fn command(dynamic_loader: Option<Command>) -> Command {
        let preload = Command::new("env").arg(format!("LD_PRELOAD=./{LIBRARY}"));
        preload.args(dynamic_loader.iter().flat_map(Command::words)).arg("./loader")
    }

    /// The headers are beside the library in a source tree, and under `include/bpf` once installed.
    pub fn find(library: &Path, arch: Architecture, cache: &Cache) -> Result<Self, Missing> {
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

    pub fn compilers(arch: Architecture, cache: &Cache) -> Result<(Command, Command), Missing> {
        Missing::both(any_gcc(arch, cache), any_clang())
    }

    /// What the loader is built from. Half of libbpf's decoding is in `usdt.bpf.h`.
    pub fn inputs(&self) -> impl Iterator<Item = PathBuf> {
        let files = self.headers.read_dir().into_iter().flatten().flatten().map(|file| file.path());
        let headers = files.filter(|file| file.extension().is_some_and(|end| end == "h"));
        headers.chain([&self.gcc, &self.clang].into_iter().flat_map(Command::files))
    }

    pub fn build(&self, folder: &Path, arch: Architecture) -> Result<HelperFiles> {
        SOURCES.iter().try_for_each(|(name, text)| write_file(&folder.join(name), text))?;
        // Only libbpf's own headers are linked, as those around them may be for another C library.
        system::symlink(&self.headers, folder.join("bpf")).at(folder)?;
        let (platform, [loader, reader, _]) =
            (platform(arch), PRODUCTS.map(|name| folder.join(name)));
        let common = |compiler: &Command, source: &str| {
            compiler.clone().args(["-O2", "-Wall", "-I"]).arg(folder).arg(folder.join(source))
        };
        let kernel_headers = [
            platform.sysroot().join("include"),
            Path::new("/usr/include").join(platform.debian.multiarch),
        ];
        // The kernel maps a ring twice, until the last probe of its run is detached. A 32-bit one
        // may have only 128 MiB for that, which the rings of several runs must share.
        let ring_mib = if arch.word_size() == 4 { 4 } else { 32 };
        common(&self.clang, "reader.bpf.c")
            .args(["-g", "-c", "-o"])
            .arg(&reader)
            .args(platform.bpf.flags)
            .arg(format!("-DRING_MIB={ring_mib}"))
            .args(kernel_headers.iter().flat_map(|headers| [Path::new("-isystem"), headers]))
            .output(Command::QUERY_DEADLINE)?;
        common(&self.gcc, "loader.c")
            .arg(&self.library)
            .args(["-Wl,--allow-shlib-undefined", "-o"])
            .arg(&loader)
            .output(Command::QUERY_DEADLINE)?;
        PRODUCTS
            .into_iter()
            .zip([&loader, &reader, &self.library])
            .map(|(name, file)| Ok((name, std::fs::read(file).at(file)?)))
            .collect()
    }
}
