//! Compiles and links one case.

use std::collections::BTreeSet;
use std::ffi::OsString;
use std::io::Write;
use std::path::{Path, PathBuf};
use std::time::Duration;

use super::{Extras, Support, Toolchain, depfile, linking};
use crate::case::{Case, Directive, Kind, Language, Library};
use crate::error::{At, write_file, write_program};
use crate::matrix::{Axis, Opt, Setting};
use crate::process::Command;
use crate::{Failure, Stage};

/// The name of every case's executable.
const PROGRAM: &str = "main";
/// Holds the whole case when it is linked `shared`.
const WHOLE_CASE: &str = "libwhole_case.so";
pub(crate) const LOG: &str = "build.log";

pub(crate) struct Build<'a> {
    pub case: &'a Case,
    pub directives: &'a [&'a Directive],
    pub toolchain: &'a Toolchain,
    pub extras: &'a Extras,
    pub opt: Opt,
    pub setting: &'a Setting,
    pub support: &'a Support,
    pub folder: &'a Path,
    pub deadline: Duration,
}

/// What the other sources add to the main program.
#[derive(Default)]
struct Parts {
    objects: Vec<String>,
    /// Archives and shared libraries, which must follow the objects.
    libraries: Vec<String>,
    crates: Vec<String>,
}

impl Build<'_> {
    /// Returns the files that are loaded at run time, with the executable first.
    pub fn run(&self) -> Result<Vec<String>, Failure> {
        write_file(&self.folder.join(LOG), "")?;
        self.extras.place_in(self.folder)?;
        for directive in self.directives {
            match &directive.kind {
                Kind::Provider(provider) => self.generate(provider).map_err(|error| {
                    Failure::new(Stage::Build, "the provider is refused")
                        .at(&directive.origin)
                        .found(error.to_string())
                })?,
                Kind::Program(program) => {
                    write_program(&self.folder.join(PROGRAM), std::fs::read(program).at(program)?)?;
                    return Ok(vec![PROGRAM.to_owned()]);
                }
                _ => {}
            }
        }
        let mut parts = Parts::default();
        for (index, source) in self.case.sources.iter().enumerate().skip(1) {
            let name = library_name(&source.path);
            match (source.language, self.library(index)) {
                // A module, which its crate finds by itself.
                (Language::Rust, None) => {}
                (Language::Rust, Some(library)) => {
                    self.rust_library(index, &name, library, &mut parts)?
                }
                (_, None) => parts.objects.push(self.object(index)?),
                (_, Some(library)) => parts.libraries.push(self.c_library(index, &name, library)?),
            }
        }
        let mut inputs = [&parts.objects[..], &parts.libraries[..]].concat();
        let mut shared: Vec<_> =
            parts.libraries.iter().filter(|file| file.ends_with(".so")).cloned().collect();
        inputs.extend((!shared.is_empty()).then(|| "-Wl,-rpath,$ORIGIN".to_owned()));
        if self.case.sources[0].language == Language::Rust {
            inputs.extend(self.case.has(Language::Cxx).then(|| "-lstdc++".to_owned()));
            // rustc has already named the C library, too early for these.
            inputs.extend((!inputs.is_empty()).then(|| "-lc".to_owned()));
            let inputs = inputs.iter().map(|input| format!("-Clink-arg={input}"));
            self.step(
                self.rustc(0, &parts)?
                    .args(["--crate-name", PROGRAM, "-o", PROGRAM])
                    .args(linking::rust(self.setting))
                    .args(inputs),
            )?;
        } else {
            inputs.insert(0, self.object(0)?);
            if self.is_all_shared() {
                self.link(inputs, ["-shared".to_owned(), soname(WHOLE_CASE)], WHOLE_CASE)?;
                inputs = [WHOLE_CASE, "-Wl,-rpath,$ORIGIN"].map(str::to_owned).into();
                shared.push(WHOLE_CASE.to_owned());
            }
            let kind = [linking::c_link(self.setting), linking::c_static(self.setting)];
            self.link(inputs, kind.into_iter().flatten().map(str::to_owned), PROGRAM)?;
        }
        Ok([PROGRAM.to_owned()].into_iter().chain(shared).collect())
    }

    /// The files and folders outside `scratch` that the build has read, if all are known.
    pub fn inputs(&self, scratch: &Path) -> Option<BTreeSet<PathBuf>> {
        let mut inputs = depfile::inputs(self.folder, scratch)?;
        inputs.extend(
            self.extras.headers().chain(self.case.sources[0].path.parent().map(PathBuf::from)),
        );
        for directive in self.directives {
            match &directive.kind {
                Kind::Provider(file) | Kind::Program(file) => {
                    inputs.insert(file.canonicalize().ok()?);
                }
                // Such as a folder after `-I`, a linker script, or a file of more flags.
                Kind::Flags(flags) => {
                    let words = flags.iter().flat_map(|flag| flag.split(','));
                    let paths =
                        words.filter_map(|word| Some(PathBuf::from(&word[word.find('/')?..])));
                    inputs.extend(paths.filter(|path| path.exists()));
                }
                _ => {}
            }
        }
        Some(inputs)
    }

    fn is_all_shared(&self) -> bool {
        self.setting.get(Axis::Link) == "shared"
    }

    fn link(
        &self,
        inputs: Vec<String>,
        kind: impl IntoIterator<Item = String>,
        output: &str,
    ) -> Result<(), Failure> {
        let language = if self.case.has(Language::Cxx) { Language::Cxx } else { Language::C };
        let for_rust =
            ["-lpthread", "-ldl", "-lm"].into_iter().filter(|_| self.case.has(Language::Rust));
        let link = self.driver(language)?.args(inputs).args(kind).args(self.flags(0));
        self.step(link.args(for_rust).args([&link_list(output), "-o", output]))
    }

    fn generate(&self, provider: &Path) -> Result<(), usdt_gen::Error> {
        let file = usdt_gen::ProviderFile::read(provider, &[])?;
        let output = self.folder.join(provider.file_name().unwrap_or_default());
        if self.case.has(Language::Rust) {
            usdt_gen::write_if_changed(&output.with_extension("rs"), file.rust()?)?;
        }
        usdt_gen::write_if_changed(&output.with_extension("h"), file.c()?)
    }

    fn library(&self, source: usize) -> Option<Library> {
        self.directives.iter().rev().find_map(|directive| match directive.kind {
            Kind::Library(library) if directive.source == source => Some(library),
            _ => None,
        })
    }

    /// A source's own flags, after those of the main file if that is for the same compiler.
    fn flags(&self, source: usize) -> Vec<String> {
        let is_rust = |source: usize| self.case.sources[source].language == Language::Rust;
        let applies = |from: usize| from == source || (from == 0 && is_rust(0) == is_rust(source));
        let flags = self.directives.iter().filter_map(|directive| match &directive.kind {
            Kind::Flags(flags) if applies(directive.source) => Some(flags.clone()),
            _ => None,
        });
        flags.flatten().collect()
    }

    fn driver(&self, language: Language) -> Result<Command, Failure> {
        let driver = match language {
            Language::Cxx => self
                .toolchain
                .cxx()
                .map_err(|missing| Failure::new(Stage::Setup, missing.problem))?,
            _ => self.toolchain.drivers.c.clone(),
        };
        let lto = linking::c_common(self.setting).filter(|_| !self.case.has(Language::Rust));
        Ok(driver.arg(format!("-{}", self.opt)).args(lto).args(self.extras.link_flags()))
    }

    fn object(&self, index: usize) -> Result<String, Failure> {
        let source = &self.case.sources[index];
        let object = format!("{index}-{}.o", library_name(&source.path));
        let is_shared = self.library(index) == Some(Library::Shared) || self.is_all_shared();
        // rustc always links position-independent programs.
        let is_movable = is_shared || self.case.has(Language::Rust);
        let command = self
            .driver(source.language)?
            .args(["-MD", "-MF", &format!("{index}.{}", depfile::EXTENSION)])
            .args(self.extras.compile_flags())
            .args(["-I.", "-I"])
            .arg(self.support.include_folder())
            .args(if is_movable { Some("-fPIC") } else { linking::c_compile(self.setting) })
            .args(self.flags(index))
            .args(["-x", if source.language == Language::Cxx { "c++" } else { "c" }, "-c"])
            .arg(&source.path)
            .args(["-o", &object]);
        self.step(command).map(|()| object)
    }

    fn c_library(&self, index: usize, name: &str, library: Library) -> Result<String, Failure> {
        let (object, file) = (self.object(index)?, library_file(name, library));
        self.step(if library == Library::Shared {
            let driver = self.driver(self.case.sources[index].language)?;
            driver
                .args(["-shared", &object, "-o", &file, &soname(&file), &link_list(&file)])
                .args(self.flags(index))
        } else {
            Command::new("ar").args(["rcs", &file, &object])
        })?;
        Ok(file)
    }

    fn rust_library(
        &self,
        index: usize,
        name: &str,
        library: Library,
        parts: &mut Parts,
    ) -> Result<(), Failure> {
        let file = library_file(name, library);
        let command =
            self.rustc(index, parts)?.args(["--crate-name", name, "-o", &file, "--crate-type"]);
        self.step(match library {
            Library::Rlib => command.arg("rlib"),
            Library::Static => command.arg("staticlib"),
            Library::Shared => command.arg("cdylib").arg(format!("-Clink-arg={}", soname(&file))),
        })?;
        match library {
            Library::Rlib => parts.crates.push(format!("{name}={file}")),
            Library::Static | Library::Shared => parts.libraries.push(file),
        }
        Ok(())
    }

    /// rustc for one crate, which may use usdt-sys and the crates in `parts`.
    fn rustc(&self, index: usize, parts: &Parts) -> Result<Command, Failure> {
        let rustc = self.toolchain.rustc.clone().expect("only rustc's cells have Rust in them");
        let rustc = rustc.arg(format!("-Copt-level={}", self.opt.level()));
        let chosen = self
            .directives
            .iter()
            .filter_map(|d| if let Kind::Features(names) = &d.kind { Some(names) } else { None });
        let features = ["std", "alloc"]
            .iter()
            .chain(chosen.flatten())
            .map(|feature| format!("--cfg=feature=\"{feature}\""));
        let for_usdt_sys = rustc
            .clone()
            .args(["--edition=2024", "--crate-type=rlib", "--crate-name=usdt_sys"])
            .args(features);
        let usdt_sys = self.support.usdt_sys(for_usdt_sys.line(), |root, folder| {
            self.step_in(folder, for_usdt_sys.arg(root))
                .map_err(|failure| Failure { stage: Stage::Setup, ..failure })
        })?;
        let flags = self.flags(index);
        let has_edition = flags.iter().any(|flag| flag.starts_with("--edition"));
        Ok(rustc
            .arg(joined("-Clinker=", self.toolchain.drivers.c.program()))
            .args((!has_edition).then_some("--edition=2021"))
            .args([
                "-Cstrip=debuginfo",
                "-L.",
                &format!("--emit=link,dep-info={index}.{}", depfile::EXTENSION),
            ])
            .arg(format!("-Clink-arg={}", link_list(&index.to_string())))
            .args(self.extras.link_flags().iter().map(|flag| format!("-Clink-arg={flag}")))
            .arg(joined("-L", usdt_sys.parent().unwrap_or(self.folder)))
            .arg(joined("--extern=usdt_sys=", &usdt_sys))
            .args(parts.crates.iter().map(|name_and_file| format!("--extern={name_and_file}")))
            .args(flags)
            .arg(&self.case.sources[index].path))
    }

    fn step(&self, command: Command) -> Result<(), Failure> {
        self.step_in(self.folder, command)
    }

    fn step_in(&self, folder: &Path, command: Command) -> Result<(), Failure> {
        // A compiler that is killed leaves its scratch files where we will remove them.
        let finished = command.run(self.deadline, |expression| {
            expression.dir(folder).env("TMPDIR", folder).env("OUT_DIR", folder)
        })?;
        let log = folder.join(LOG);
        let mut file = std::fs::File::options().create(true).append(true).open(&log).at(&log)?;
        write!(file, "$ {}\n{}{}", command.line(), finished.stdout, finished.stderr).at(&log)?;
        let Some(complaint) = finished.complaint() else { return Ok(()) };
        let message = format!("the build {complaint}; {LOG} has the commands");
        Err(Failure::new(Stage::Build, message).found(finished.printed()))
    }
}

/// The file's stem, made fit for a crate's name and for a tracer's script.
fn library_name(source: &Path) -> String {
    let stem = source.file_stem().unwrap_or_default().to_string_lossy();
    stem.replace(|c: char| !c.is_ascii_alphanumeric(), "_")
}

fn library_file(name: &str, library: Library) -> String {
    match library {
        Library::Static => format!("lib{name}.a"),
        Library::Shared => format!("lib{name}.so"),
        Library::Rlib => format!("lib{name}.rlib"),
    }
}

/// Has the linker list what it reads for `output`.
fn link_list(output: &str) -> String {
    format!("-Wl,--dependency-file={output}.link.{}", depfile::EXTENSION)
}

fn soname(file: &str) -> String {
    format!("-Wl,-soname,{file}")
}

fn joined(flag: &str, path: &Path) -> OsString {
    let mut joined = OsString::from(flag);
    joined.push(path);
    joined
}
