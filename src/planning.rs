//! The options that choose cells, shared by `test`, `setup` and `doctor`.

use std::path::{Path, PathBuf};

use anyhow::Result;
use usdt_harness::{Cache, Case, Matrix, Opt, Plan, Selection};
use usdt_notes::Arch;

include!(concat!(env!("OUT_DIR"), "/embedded.rs"));

const MATRIX_FILE: &str = "matrix.toml";

#[derive(clap::Args)]
#[group(skip)]
pub struct Options {
    /// Files, folders, or names such as `integers` [default: all of the matrix's cases]
    #[arg(value_name = "CASE")]
    cases: Vec<String>,
    /// A profile of the matrix; the built-in one has quick, ci and full [default: quick]
    #[arg(long)]
    profile: Option<String>,
    /// x86_64 or aarch64, in place of the profile's; may be repeated, like the next three
    #[arg(long)]
    arch: Vec<Arch>,
    /// gcc-12, clang-19, rustc, ...
    #[arg(long)]
    compiler: Vec<String>,
    /// O0, O1, O2, O3 or Os
    #[arg(long, allow_hyphen_values = true)]
    opt: Vec<Opt>,
    /// bpftrace, bpftrace-0.17, bpftrace-0.23, ...
    #[arg(long)]
    tracer: Vec<String>,
    /// The matrix to use [default: ./matrix.toml if there is one, or else the built-in one]
    #[arg(long, value_name = "FILE")]
    matrix: Option<PathBuf>,
    /// Trace in a guest even with the privileges to trace on the host
    #[arg(long)]
    guest: bool,
}

impl Options {
    pub fn names_cases(&self) -> bool {
        !self.cases.is_empty()
    }

    /// From here on, a signal ends the harness's children before it ends us.
    pub fn plan(&self) -> Result<(Plan, Cache)> {
        usdt_harness::stop_children_on_signals()?;
        let cache = Cache::locate()?;
        let nearby = Some(Path::new(MATRIX_FILE)).filter(|file| file.exists());
        let matrix = match self.matrix.as_deref().or(nearby) {
            Some(file) => Matrix::load(file)?,
            None => {
                let mut built_in = Matrix::parse(MATRIX, Path::new(MATRIX_FILE))?;
                built_in.case_folders = None;
                built_in
            }
        };
        let folders = || match &matrix.case_folders {
            Some(folders) => Ok(folders.clone()),
            None => Ok(vec![cache.unpack("cases", CASES)?]),
        };
        let selection = Selection {
            profile: self.profile.clone(),
            architectures: self.arch.clone(),
            compilers: self.compiler.clone(),
            opts: self.opt.clone(),
            tracers: self.tracer.clone(),
            always_guest: self.guest,
            matrix_file: self.matrix.clone(),
        };
        Ok((Plan::new(&matrix, Case::find(&self.cases, folders)?, selection)?, cache))
    }
}
