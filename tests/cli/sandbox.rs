//! A folder to run `usdt` in.

use std::path::{Path, PathBuf};

use serde_json::Value;
use tempfile::TempDir;

pub const USDT: &str = env!("CARGO_BIN_EXE_usdt");
pub const NATIVE: &str = std::env::consts::ARCH;
pub const FOREIGN: &str = if cfg!(target_arch = "x86_64") { "aarch64" } else { "x86_64" };
/// Narrows `usdt test` to one cell for each C case.
pub const ONE_CELL: [&str; 6] = ["--arch", NATIVE, "--compiler", "gcc-12", "--opt", "O2"];

pub struct Sandbox(TempDir);

pub struct Run {
    pub status: i32,
    pub stdout: String,
    pub stderr: String,
}

impl Sandbox {
    pub fn new() -> Self {
        let sandbox = Self(tempfile::tempdir().unwrap());
        std::fs::create_dir(sandbox.path("tmp")).unwrap();
        sandbox
    }

    pub fn path(&self, name: &str) -> PathBuf {
        self.0.path().join(name)
    }

    pub fn write(&self, name: &str, contents: impl AsRef<[u8]>) -> &Self {
        let path = self.path(name);
        std::fs::create_dir_all(path.parent().unwrap()).unwrap();
        std::fs::write(path, contents).unwrap();
        self
    }

    /// Writes a program that can be run.
    pub fn script(&self, name: &str, text: &str) -> &Self {
        // A file that this process had written could still be open in a child, and so refuse to run.
        self.write("new-script", text).command("install", &["new-script", name]).run().unwrap();
        self
    }

    pub fn read(&self, name: &str) -> String {
        std::fs::read_to_string(self.path(name)).unwrap()
    }

    /// Runs a command whose arguments have no spaces.
    pub fn run(&self, line: &str) -> Run {
        let words: Vec<_> = line.split(' ').collect();
        Run::of(&self.command(if words[0] == "usdt" { USDT } else { words[0] }, &words[1..]))
    }

    /// Builds `libusdt_sys.rlib` here.
    pub fn build_usdt_sys(&self) {
        self.build_usdt_sys_with(&[]);
    }

    pub fn build_usdt_sys_with(&self, extra_flags: &[&str]) {
        let source = concat!(env!("CARGO_MANIFEST_DIR"), "/usdt-sys/src/lib.rs");
        let flags = [
            "--edition=2024",
            "--crate-type=rlib",
            "--crate-name=usdt_sys",
            "--cfg=feature=\"std\"",
            "--cfg=feature=\"alloc\"",
            source,
        ];
        self.command("rustc", &[&flags, extra_flags].concat()).run().unwrap();
    }

    /// A C case: `directives` from line 1, then `body` as that of `main`.
    pub fn case(&self, name: &str, directives: &[&str], body: &str) -> &Self {
        let directives: String = directives.iter().map(|line| format!("//@ {line}\n")).collect();
        let includes = "#include <stdio.h>\n#include <unistd.h>\n#include \"usdt.h\"";
        self.write(name, format!("{directives}{includes}\nint main(void) {{ {body} return 0; }}\n"))
    }

    /// `program` in this folder, which also gets its temporary files.
    pub fn command(&self, program: impl AsRef<Path>, arguments: &[&str]) -> duct::Expression {
        let command = duct::cmd(program.as_ref().as_os_str(), arguments);
        // On GitHub, these would make the command annotate its output and write to the job's summary.
        let command = command.env_remove("GITHUB_ACTIONS").env_remove("GITHUB_STEP_SUMMARY");
        command.dir(self.0.path()).env("TMPDIR", self.path("tmp")).stdin_null()
    }

    pub fn usdt(&self, arguments: &[&str]) -> Run {
        Run::of(&self.command(USDT, arguments))
    }

    /// `usdt test --json` on one cell of each case.
    pub fn test(&self, arguments: &[&str]) -> Run {
        self.usdt(&[&["test", "--json"], arguments, &ONE_CELL].concat())
    }
}

impl Run {
    pub fn of(command: &duct::Expression) -> Self {
        let output = command.stdout_capture().stderr_capture().unchecked().run().unwrap();
        let [stdout, stderr] =
            [output.stdout, output.stderr].map(|bytes| String::from_utf8(bytes).unwrap());
        Self { status: output.status.code().unwrap(), stdout, stderr }
    }

    #[track_caller]
    pub fn exits(self, status: i32) -> Self {
        assert_eq!(self.status, status, "{}{}", self.stdout, self.stderr);
        self
    }

    /// Checks that either stream has each of `parts`.
    #[track_caller]
    pub fn says(self, parts: &[&str]) -> Self {
        let all = format!("{}{}", self.stdout, self.stderr);
        for part in parts {
            assert!(all.contains(part), "no {part:?} in:\n{all}");
        }
        self
    }

    pub fn rows(&self) -> Vec<Value> {
        self.stdout.lines().map(|line| serde_json::from_str(line).unwrap()).collect()
    }

    /// A text field of each row.
    pub fn column(&self, field: &str) -> Vec<String> {
        self.rows().iter().map(|row| row[field].as_str().unwrap().to_owned()).collect()
    }
}
