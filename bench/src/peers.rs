//! The Rust emitters, each in a project of its own, so that no peer is a dependency of ours.

use anyhow::Result;

use crate::scratch::Scratch;

#[derive(Clone, Copy, PartialEq)]
pub enum Emitter {
    Ours,
    OursDeclared,
    OursWithLongNop,
    Probe,
    Usdt,
}

/// A probe's name, and each argument's type and expression.
pub type Probe<'a> = (String, Vec<(&'a str, &'a str)>);

impl Emitter {
    pub fn folder(self) -> &'static str {
        match self {
            Self::Ours | Self::OursDeclared => "ours",
            Self::OursWithLongNop => "nop10",
            Self::Probe => "probe",
            Self::Usdt => "usdt",
        }
    }

    /// Writes its project, whose program is called `peer`, and fetches what that needs.
    pub fn prepare(self, scratch: &Scratch, main: &str) -> Result<()> {
        let ours = |features| {
            format!(
                "usdt-sys = {{ path = {:?}, features = [{features}] }}",
                scratch.kit.join("usdt-sys")
            )
        };
        let dependency = match self {
            Self::Ours | Self::OursDeclared => ours(""),
            Self::OursWithLongNop => ours("'nop10'"),
            Self::Probe => "probe = '=0.5.2'".to_owned(),
            Self::Usdt => "usdt = '=0.6.0'".to_owned(),
        };
        let manifest = format!(
            "[package]\nname = 'peer'\nedition = '2021'\n[workspace]\n[dependencies]\n{dependency}\n[profile.release]\nstrip = true\n"
        );
        scratch.write(&format!("{}/Cargo.toml", self.folder()), manifest)?;
        scratch.write(&format!("{}/src/main.rs", self.folder()), main)?;
        scratch.shell(&format!("cd {} && cargo fetch", self.folder())).map(drop)
    }

    pub fn build_script(self) -> String {
        format!("cd {} && cargo rustc --release --offline", self.folder())
    }

    pub fn program(self) -> String {
        format!("{}/target/release/peer", self.folder())
    }

    /// What must stand at the top of a program with these probes.
    pub fn declare(self, probes: &[Probe<'_>]) -> String {
        let declaration = |(name, arguments): &Probe<'_>| {
            format!(
                "fn {name}({}) {{}}\n",
                arguments.iter().map(|(kind, _)| format!("_: {kind},")).collect::<String>()
            )
        };
        match self {
            Self::Usdt => format!(
                "#[usdt::provider]\nmod bench {{\n{}}}\n",
                probes.iter().map(declaration).collect::<String>()
            ),
            Self::OursDeclared => {
                let typed = |(name, arguments): &Probe<'_>| {
                    let each = arguments.iter().map(|(kind, value)| format!("{value}: {kind},"));
                    format!("fn {name}({});\n", each.collect::<String>())
                };
                let functions: String = probes.iter().map(typed).collect();
                format!("usdt_sys::provider! {{ mod bench {{\n{functions}}} }}\n")
            }
            _ => String::new(),
        }
    }

    pub fn fire(self, (name, arguments): &Probe<'_>) -> String {
        let values: Vec<_> = arguments.iter().map(|(_, value)| *value).collect();
        let listed = values.iter().map(|value| format!(", {value}")).collect::<String>();
        match self {
            Self::Usdt => format!("bench::{name}!(|| ({}));", values.join(", ")),
            Self::OursDeclared => format!("bench::{name}({});", values.join(", ")),
            Self::Probe => format!("probe::probe!(bench, {name}{listed});"),
            _ => format!("usdt_sys::probe!(bench, {name}{listed});"),
        }
    }
}
