//! Embeds the cases and the default matrix, and records the target triple.

use std::error::Error;
use std::fmt::Write;
use std::path::{Path, PathBuf};
use std::{env, fs};

use walkdir::WalkDir;

fn main() -> Result<(), Box<dyn Error>> {
    // Cargo tells only build scripts, and compiling C at run time needs to know.
    println!("cargo::rustc-env=USDT_TARGET={}", env::var("TARGET")?);
    println!("cargo::rerun-if-changed=matrix.toml");
    println!("cargo::rerun-if-changed=tests/cases");

    let root = PathBuf::from(env::var("CARGO_MANIFEST_DIR")?);
    let cases = root.join("tests/cases");
    let mut code = format!("const MATRIX: &str = include_str!({:?});\n", root.join("matrix.toml"));
    code += "const CASES: &[(&str, &[u8])] = &[\n";
    for entry in WalkDir::new(&cases).sort_by_file_name() {
        let path = entry?.into_path();
        if path.is_file() {
            writeln!(code, "    ({:?}, include_bytes!({path:?})),", path.strip_prefix(&cases)?)?;
        }
    }
    fs::write(Path::new(&env::var("OUT_DIR")?).join("embedded.rs"), code + "];\n")?;
    Ok(())
}
