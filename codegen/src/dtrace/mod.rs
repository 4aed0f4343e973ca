//! A stand-in for SystemTap's `dtrace`: its flags, its macros and its semaphores.

mod options;
mod tools;

use std::collections::HashMap;
use std::ffi::OsString;
use std::fmt::Write;

use crate::comment::c_comment;
use crate::error::{Error, Result};
use crate::file::{read_text, write_if_changed};
use crate::header::{KINDS, engine, signature_entry};
use crate::provider::lexer::{Item, lex};
use crate::provider::{self, Declarations, MAX_ARGUMENTS, Probe, Provider};
pub use options::USAGE;
use options::{Mode, Options};

/// The header has about this much text for each probe.
const BYTES_PER_PROBE: usize = 600;

/// Does what `dtrace` would with these arguments. `host` is this machine's target triple, which
/// picks the compiler unless `CC` names one.
pub fn run(arguments: impl IntoIterator<Item = OsString>, host: &str) -> Result<()> {
    let options = Options::parse(arguments)?;
    let declarations = read(&options)?;
    match options.mode {
        Mode::Header if declarations.providers.is_empty() => {
            Err(Error::Other(format!("{} declares no provider", options.source.display())))
        }
        Mode::Header => write_if_changed(&options.output, header(&declarations)),
        Mode::Object => {
            let source = semaphores(&declarations);
            if options.keeps_source {
                write_if_changed(&options.output.with_extension("dtrace-temp.c"), &source)?;
            }
            write_if_changed(&options.output, tools::compile(&source, host)?)
        }
    }
}

/// Without `-C`, directives are ignored, as in the original: every branch of an `#if` counts.
fn read(options: &Options) -> Result<Declarations> {
    let mut text = read_text(&options.source)?;
    if options.preprocesses {
        text = tools::preprocess(&text, options)?;
    }
    let items = lex(&text, &options.source.display().to_string(), options.preprocesses)?;
    let tokens = items
        .into_iter()
        .filter_map(|item| if let Item::Token(token) = item { Some(token) } else { None });
    let mut declarations = provider::d::parse(&tokens.collect::<Vec<_>>())?;
    for provider in &mut declarations.providers {
        // Two branches may declare one probe; if they agree on its length, one macro serves both.
        let mut lengths = HashMap::new();
        provider.probes.retain(|probe| {
            lengths.insert(probe.name.clone(), probe.parameters.len())
                != Some(probe.parameters.len())
        });
    }
    declarations.check(|provider, probe| {
        let name = probe.macro_name(provider);
        [name.clone(), format!("{name}_ENABLED"), semaphore(provider, probe)]
    })?;
    Ok(declarations)
}

fn semaphore(provider: &Provider, probe: &Probe) -> String {
    [&provider.name, "_", &probe.identifier(), "_semaphore"].concat()
}

/// It has no include guard, whose name a build's `sed` might change in one place and not another,
/// and needs none.
fn header(declarations: &Declarations) -> String {
    let mut text = format!(
        "/* Written by `usdt dtrace`. Edit the provider, not this file. */\n\n{}\n{KINDS}",
        engine()
    );
    text.reserve(BYTES_PER_PROBE * declarations.probes().count());
    let numbered: Vec<_> = (1..=MAX_ARGUMENTS).map(|number| format!(", arg{number}")).collect();
    for (provider, probe) in declarations.probes() {
        let (name, semaphore) = (probe.macro_name(provider), semaphore(provider, probe));
        let arguments = numbered[..probe.parameters.len()].concat();
        text.push('\n');
        text += &c_comment(&probe.c_docs(provider));
        let _ = write!(
            text,
            "extern unsigned short {semaphore} USDT_SYMBOL_(\"{semaphore}\");\n\
             #define {name}_ENABLED() USDT_TEST_(\"{semaphore}\")\n\
             #define {name}({}) \\\n\tUSDT_SITE_(USDT_PROVIDE_AND_KEEP_, \"{semaphore}\", \"{}\", \"{}\", \\\n\
             \t\tUSDT_SIGNATURE_(",
            arguments.trim_start_matches(", "),
            provider.name,
            probe.name,
        );
        // Arguments keep the types that they have at the call, so their kind is always "as declared".
        for (index, parameter) in probe.parameters.iter().enumerate() {
            let gap = if index == 0 { "" } else { " " };
            text.extend([gap, "USDT_KIND_DECLARED_ ", &signature_entry(parameter)]);
        }
        text.extend(["), ~", &arguments, ")\n"]);
    }
    text
}

/// The header defines each semaphore weakly wherever it is used, so these matter only to code that
/// names one itself, and to builds that expect the object.
fn semaphores(declarations: &Declarations) -> String {
    // Only ELF has probes, and a compiler for Mach-O refuses a section of that name.
    const PLACEMENT: &str = r#"#ifdef __ELF__
#define USDT_PLACED_ __attribute__((__section__(".probes"), __visibility__("hidden"), __used__))
#else
#define USDT_PLACED_
#endif
"#;
    let define = |(provider, probe)| {
        let name = semaphore(provider, probe);
        format!("extern unsigned short {name};\nunsigned short {name} USDT_PLACED_ = 0;\n")
    };
    // ISO C allows no empty file.
    std::iter::once(PLACEMENT.to_owned())
        .chain(declarations.probes().map(define))
        .chain(["typedef int usdt_semaphores_;\n".to_owned()])
        .collect()
}
