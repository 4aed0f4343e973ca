//! A folder to build and time things in.

use std::path::{Path, PathBuf};
use std::time::Instant;

use anyhow::{Context, Result, ensure};
use tempfile::TempDir;

pub struct Scratch {
    folder: TempDir,
    /// Scripts get it as `$USDT`, and the top of the repository as `$KIT`.
    pub usdt: PathBuf,
    pub kit: PathBuf,
}

impl Scratch {
    pub fn new() -> Result<Self> {
        let kit = Path::new(env!("CARGO_MANIFEST_DIR")).with_file_name("");
        let usdt = std::env::current_exe()?
            .with_file_name("../release/usdt")
            .canonicalize()
            .context("build `usdt` for release first")?;
        let scratch = Self { folder: tempfile::tempdir()?, usdt, kit };
        scratch.shell(r#""$USDT" header -o usdt.h"#)?;
        Ok(scratch)
    }

    pub fn path(&self, name: &str) -> PathBuf {
        self.folder.path().join(name)
    }

    pub fn write(&self, name: &str, contents: impl AsRef<[u8]>) -> Result<()> {
        let path = self.path(name);
        std::fs::create_dir_all(path.with_file_name(""))?;
        Ok(std::fs::write(path, contents)?)
    }

    pub fn size(&self, name: &str) -> Result<f64> {
        Ok(self.path(name).metadata()?.len() as f64)
    }

    pub fn command(&self, script: &str) -> duct::Expression {
        let shell = duct::cmd!("sh", "-ec", script).dir(self.folder.path()).stdin_null();
        shell.env("USDT", &self.usdt).env("KIT", &self.kit).env_remove("CARGO_TARGET_DIR")
    }

    /// The standard output of a script that must succeed.
    pub fn shell(&self, script: &str) -> Result<String> {
        let output = self.command(script).stdout_capture().stderr_capture().unchecked().run();
        let output = output.context("cannot run sh")?;
        ensure!(
            output.status.success(),
            "`{script}` failed:\n{}",
            String::from_utf8_lossy(&output.stderr)
        );
        Ok(String::from_utf8_lossy(&output.stdout).into_owned())
    }

    pub fn seconds(&self, script: &str) -> Result<f64> {
        let start = Instant::now();
        self.shell(script).map(|_| start.elapsed().as_secs_f64())
    }
}

/// The least of some rounds for each contender. They take turns, so that noise falls on all alike.
pub fn least<T, const N: usize>(
    rounds: usize,
    all: &[T; N],
    measure: impl Fn(&T) -> Result<f64>,
) -> Result<[f64; N]> {
    let mut least = [f64::INFINITY; N];
    for _ in 0..rounds {
        for (least, contender) in least.iter_mut().zip(all) {
            *least = least.min(measure(contender)?);
        }
    }
    Ok(least)
}

/// Starts a Markdown table.
pub fn heading(columns: &[&str]) {
    println!("| {} |\n{}|", columns.join(" | "), "|---".repeat(columns.len()));
}
