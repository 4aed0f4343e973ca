//! Builds that must fail, and builds of the crate in its other configurations.

use std::path::{Path, PathBuf};
use std::process::Command;

const STD: [&str; 2] = ["--cfg=feature=\"std\"", "--cfg=feature=\"alloc\""];
const DISABLED: &str = "--cfg=feature=\"disable\"";

/// A build of usdt-sys, to compile programs against.
struct Library(PathBuf);

fn rustc(folder: &Path, source: impl AsRef<Path>, flags: &[&str]) -> Result<(), String> {
    let mut command = Command::new("rustc");
    command
        .arg(source.as_ref())
        .args(["--edition=2024", "--out-dir"])
        .arg(folder)
        .arg("-L")
        .arg(folder);
    let output = command.args(flags).output().unwrap();
    if output.status.success() { Ok(()) } else { Err(String::from_utf8(output.stderr).unwrap()) }
}

impl Library {
    fn build(name: &str, flags: &[&str]) -> Self {
        let folder = Path::new(env!("CARGO_TARGET_TMPDIR")).join("usdt-sys").join(name);
        let flags = [&["--crate-type=rlib", "--crate-name=usdt_sys", "-Dwarnings"], flags].concat();
        rustc(&folder, "src/lib.rs", &flags).unwrap_or_else(|errors| panic!("{errors}"));
        Self(folder)
    }

    fn compile(&self, source: impl AsRef<Path>, flags: &[&str]) -> Result<(), String> {
        rustc(&self.0, source, &[&["--extern=usdt_sys"], flags].concat())
    }

    fn has_probes(&self, file: &str) -> bool {
        let bytes = std::fs::read(self.0.join(file)).unwrap();
        bytes.windows(8).any(|window| window == b"stapsdt\0")
    }
}

/// Each file says after `//~` what its errors must mention.
#[test]
fn what_cannot_be_delivered_is_refused_with_advice_on_every_target() {
    for library in [
        Library::build("refusing", &STD),
        Library::build("refusing-off", &[STD[0], STD[1], DISABLED]),
    ] {
        let files: Vec<_> =
            std::fs::read_dir("tests/refused").unwrap().map(|file| file.unwrap().path()).collect();
        assert!(!files.is_empty());
        for file in files {
            let errors = library.compile(&file, &[]).expect_err(&file.display().to_string());
            let source = std::fs::read_to_string(&file).unwrap();
            // rustc quotes the source, so the marks stand on lines of their own.
            let wanted: Vec<_> =
                source.lines().filter_map(|line| line.strip_prefix("//~ ")).collect();
            assert!(!wanted.is_empty());
            for text in wanted {
                assert!(errors.contains(text), "{}: no {text:?} in:\n{errors}", file.display());
            }
        }
    }
}

#[test]
fn switched_off_or_under_miri_callers_behave_alike_and_have_no_probes() {
    for (name, switch, has_probes) in
        [("on", "-Cdebuginfo=0", true), ("off", DISABLED, false), ("miri", "--cfg=miri", false)]
    {
        let library = Library::build(name, &[STD[0], STD[1], switch]);
        library
            .compile("tests/callers.rs", &["--test"])
            .unwrap_or_else(|errors| panic!("{errors}"));
        assert!(Command::new(library.0.join("callers")).output().unwrap().status.success());
        assert_eq!(library.has_probes("callers"), has_probes, "{name}");
    }
}

#[test]
fn it_works_without_std() {
    let library = Library::build("bare", &["-Cpanic=abort"]);
    let source = library.0.join("bare.rs");
    // A second panic handler, from `std`, would be an error.
    let code = "#![no_std]
        #[panic_handler] fn panic(_: &core::panic::PanicInfo) -> ! { loop {} }
        #[unsafe(no_mangle)] pub fn fire(n: u32) { usdt_sys::probe_lazy!(bare, fire, n, %n, \"text\"); }";
    std::fs::write(&source, code).unwrap();
    library
        .compile(&source, &["--crate-type=staticlib", "-Cpanic=abort"])
        .unwrap_or_else(|errors| panic!("{errors}"));
    assert!(library.has_probes("libbare.a"));
}

#[test]
fn a_quote_in_a_spec_stays_in_the_note() {
    let library = Library::build("quoted", &STD);
    let source = library.0.join("quoted.rs");
    let code = r#"core::arch::global_asm!(usdt_sys::site!(a, b, "8@\"\n.error \"escaped"));"#;
    std::fs::write(&source, code).unwrap();
    library.compile(&source, &["--crate-type=rlib"]).unwrap_or_else(|errors| panic!("{errors}"));
    assert!(library.has_probes("libquoted.rlib"));
}

#[test]
#[cfg(target_arch = "x86_64")]
fn a_constant_that_intel_syntax_would_spoil_is_refused() {
    let library = Library::build("intel", &STD);
    let source = library.0.join("intel.rs");
    for spec in ["4@$5", "4@$5 8@%rax", "8@%rax 4@$5"] {
        let code = format!(
            "fn main() {{ unsafe {{ core::arch::asm!(usdt_sys::site!(a, b, {spec:?})) }} }}"
        );
        std::fs::write(&source, code).unwrap();
        assert!(
            library.compile(&source, &[]).unwrap_err().contains("add options(att_syntax)"),
            "{spec}"
        );
    }
}
