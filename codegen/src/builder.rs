//! The builder for `build.rs`.

use std::path::{Path, PathBuf};

use crate::error::{Error, Result};
use crate::output::write_if_changed;
use crate::typed::ProviderFile;

/// Generates a provider's probes from `build.rs`, and compiles the C that fires them.
///
/// ```no_run
/// usdt_gen::Builder::new("probes.d").c_source("src/native.c").run()?;
/// # Ok::<(), usdt_gen::Error>(())
/// ```
///
/// That writes `probes.h` and `probes.rs` to `OUT_DIR`. The C includes `"probes.h"`; the crate
/// depends on `usdt-sys` and has:
///
/// ```text
/// mod probes {
///     include!(concat!(env!("OUT_DIR"), "/probes.rs"));
/// }
/// ```
#[derive(Clone, Debug, Default)]
#[must_use = "nothing happens until `run`"]
pub struct Builder {
    provider: PathBuf,
    c_sources: Vec<PathBuf>,
    include_folders: Vec<PathBuf>,
    defines: Vec<String>,
    #[cfg(feature = "bindgen")]
    uses_bindgen: bool,
}

impl Builder {
    /// For the `.d` or `.toml` file at `provider`. Headers are looked for beside it.
    pub fn new(provider: impl Into<PathBuf>) -> Self {
        let provider = provider.into();
        let folder = Path::new(".").join(provider.parent().unwrap_or(Path::new("")));
        Self { provider, include_folders: vec![folder], ..Self::default() }
    }

    /// Compiles this file against the header and links it into the crate, honouring `CC` and `CFLAGS`.
    pub fn c_source(mut self, path: impl Into<PathBuf>) -> Self {
        self.c_sources.push(path.into());
        self
    }

    /// Looks for headers here too.
    pub fn include(mut self, folder: impl Into<PathBuf>) -> Self {
        self.include_folders.push(folder.into());
        self
    }

    /// Defines `NAME` or `NAME=VALUE`, for the provider and for C.
    pub fn define(mut self, definition: impl Into<String>) -> Self {
        self.defines.push(definition.into());
        self
    }

    /// Has bindgen write the module `types`, so that it can hold types from the provider's
    /// `#include`s, and any that C allows. This needs libclang.
    #[cfg(feature = "bindgen")]
    pub fn bindgen(mut self) -> Self {
        self.uses_bindgen = true;
        self
    }

    /// Does the work, and tells cargo when to do it again.
    pub fn run(self) -> Result<()> {
        let out = std::env::var_os("OUT_DIR").map(PathBuf::from);
        let out = out.ok_or_else(|| {
            Error::Other("OUT_DIR is not set: `Builder` is for build scripts".to_owned())
        })?;
        [&self.provider].into_iter().chain(&self.c_sources).for_each(|path| rerun_if_changed(path));
        let file = ProviderFile::read(&self.provider, &self.defines)?;
        if std::env::var("CARGO_CFG_TARGET_POINTER_WIDTH").is_ok_and(|bits| bits == "32") {
            file.warnings().iter().for_each(|warning| println!("cargo:warning={warning}"));
        }
        let header = out.join(self.provider.file_name().unwrap_or_default()).with_extension("h");
        write_if_changed(&header, file.c()?)?;
        write_if_changed(&header.with_extension("rs"), self.rust(&file, &header)?)?;
        if self.c_sources.is_empty() { Ok(()) } else { self.compile(&out, &header) }
    }

    fn flags(&self) -> impl Iterator<Item = String> {
        let folders = self.include_folders.iter().map(|folder| format!("-I{}", folder.display()));
        folders.chain(self.defines.iter().map(|define| format!("-D{define}")))
    }

    #[cfg(not(feature = "bindgen"))]
    fn rust(&self, file: &ProviderFile, _header: &Path) -> Result<String> {
        file.rust()
    }

    #[cfg(feature = "bindgen")]
    fn rust(&self, file: &ProviderFile, header: &Path) -> Result<String> {
        if !self.uses_bindgen {
            return file.rust();
        }
        let builder =
            bindgen::builder().header(header.to_string_lossy()).clang_args(self.flags()).use_core();
        let builder = file.type_names().fold(builder, bindgen::Builder::allowlist_type);
        let bindings = builder.prepend_enum_name(false).generate_comments(false).generate();
        self.track_headers_of(header.parent().unwrap_or(header), header)?;
        file.rust_with(
            &bindings
                .map_err(|error| Error::Other(format!("bindgen failed: {error}")))?
                .to_string(),
        )
    }

    fn compiler(&self, out: &Path) -> cc::Build {
        let mut build = cc::Build::new();
        build.include(out).flags(self.flags());
        build
    }

    fn compile(&self, out: &Path, header: &Path) -> Result<()> {
        let stem = header.file_stem().unwrap_or_default().to_string_lossy();
        let library = format!("usdt_{}", stem.replace(|c: char| !c.is_ascii_alphanumeric(), "_"));
        self.compiler(out).files(&self.c_sources).try_compile(&library).map_err(compiler_failed)?;
        self.c_sources.iter().try_for_each(|source| self.track_headers_of(out, source))
    }

    /// A struct that changed in a header must reach both languages, or their layouts would differ.
    fn track_headers_of(&self, out: &Path, source: &Path) -> Result<()> {
        let expanded = self.compiler(out).file(source).try_expand().map_err(compiler_failed)?;
        let expanded = String::from_utf8_lossy(&expanded);
        let named = expanded
            .lines()
            .filter(|line| line.starts_with('#'))
            .filter_map(|line| line.split('"').nth(1));
        let headers: std::collections::BTreeSet<_> = named.map(Path::new).collect();
        headers
            .into_iter()
            .filter(|path| path.is_file() && !path.starts_with(out))
            .for_each(rerun_if_changed);
        Ok(())
    }
}

fn rerun_if_changed(path: &Path) {
    println!("cargo::rerun-if-changed={}", path.display());
}

fn compiler_failed(error: cc::Error) -> Error {
    Error::Other(format!("the C compiler failed: {error}"))
}
