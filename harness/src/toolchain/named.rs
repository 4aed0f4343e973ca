//! A compiler that `matrix.toml` names by its program.

use std::path::PathBuf;

use usdt_notes::Architecture;

use crate::base::process::find_program;
use crate::host::Missing;
use crate::model::Compiler;

/// The program that `matrix.toml` gives for `arch`.
pub(super) fn named_program(compiler: &Compiler, arch: Architecture) -> Result<PathBuf, Missing> {
    let advice = format!("set `programs.{arch}` under `[compilers.{}]`", compiler.name);
    let program = compiler.programs.get(&arch);
    let program = program.ok_or_else(|| {
        Missing::advice(format!("{} has no {arch} program", compiler.name), &advice)
    })?;
    find_program(program)
        .ok_or_else(|| Missing::advice(format!("{} is not a program", program.display()), advice))
}
