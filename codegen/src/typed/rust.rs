//! Writes the Rust module for a provider file.

use super::types::{Base, Shape, Type};
use super::{Passing, ProviderFile};
use crate::Location;
use crate::comment::rust_comment;
use crate::error::Result;
use crate::provider::{Probe, Provider};

const TYPES_MODULE: &str = "types";
/// The names are the provider's, and most programs use only some of them.
const ALLOW: &str =
    "#[allow(dead_code, missing_docs, nonstandard_style, clippy::all, clippy::pedantic)]";
const BEYOND_US: &str = "or use usdt-gen's `Builder::bindgen`";
const KEYWORDS: [&str; 48] = [
    "abstract", "as", "async", "await", "become", "box", "break", "const", "continue", "do", "dyn",
    "else", "enum", "extern", "false", "final", "fn", "for", "gen", "if", "impl", "in", "let",
    "loop", "macro", "match", "mod", "move", "mut", "override", "priv", "pub", "ref", "return",
    "static", "struct", "trait", "true", "try", "type", "typeof", "unsafe", "unsized", "use",
    "virtual", "where", "while", "yield",
];

fn identifier(name: &str) -> String {
    match name {
        "_" | "self" | "Self" | "super" | "crate" | "None" | "Some" | "Ok" | "Err" => {
            format!("{name}_")
        }
        _ if KEYWORDS.contains(&name) => format!("r#{name}"),
        _ => name.to_owned(),
    }
}

struct Writer<'a> {
    file: &'a ProviderFile,
    /// From bindgen.
    bindings: Option<&'a str>,
}

pub(super) fn module(file: &ProviderFile, bindings: Option<&str>) -> Result<String> {
    let writer = Writer { file, bindings };
    let types =
        bindings.map_or_else(|| writer.definitions(), |bindings| Ok(bindings.to_owned()))?;
    let mut text = String::from("// Written by `usdt gen`. Edit the provider, not this file.\n");
    if !types.is_empty() {
        text += &format!(
            "\n/// The provider's C types.\n{ALLOW}\npub mod {TYPES_MODULE} {{\n{types}}}\n"
        );
    }
    for provider in &file.declarations.providers {
        if provider.name == TYPES_MODULE && !types.is_empty() {
            return Err(provider
                .at
                .error("in Rust, the module of this name holds the provider's types"));
        }
        let probes = provider.probes.iter().map(|probe| writer.functions(provider, probe));
        let probes = probes.collect::<Result<Vec<_>>>()?.join("\n");
        text += &format!(
            "\n{}{ALLOW}\npub mod {} {{\n{probes}}}\n",
            rust_comment(&provider.docs, ""),
            identifier(&provider.name)
        );
    }
    Ok(text)
}

impl Writer<'_> {
    fn knows(&self, name: &str) -> bool {
        let Some(bindings) = self.bindings else { return self.file.types.get(name).is_some() };
        let words: Vec<_> = bindings
            .split(|c: char| !c.is_ascii_alphanumeric() && c != '_')
            .filter(|word| !word.is_empty())
            .collect();
        words
            .windows(2)
            .any(|pair| matches!(pair[0], "struct" | "union" | "type" | "as") && pair[1] == name)
    }

    /// `path` leads to the types from where this one is written.
    fn spell(&self, parsed: &Type, path: &str, at: &Location) -> Result<String> {
        let base = match &parsed.base {
            Base::Number(number) => number.rust.to_owned(),
            Base::Wide(name) => (*name).to_owned(),
            Base::Char => "::core::ffi::c_char".to_owned(),
            Base::Named(name) if self.knows(name) => format!("{path}{}", identifier(name)),
            Base::Named(name) if parsed.pointers == 0 => {
                return Err(at.error(format!(
                    "Rust needs the layout of `{name}`: define it in the provider, {BEYOND_US}"
                )));
            }
            Base::Void | Base::Named(_) => "::core::ffi::c_void".to_owned(),
        };
        parsed.lengths.iter().rev().try_fold(
            "*const ".repeat(parsed.pointers) + &base,
            |inner, length| {
                let length = length.ok_or_else(|| {
                    at.error(format!(
                        "Rust needs the length of each array: give a number, {BEYOND_US}"
                    ))
                })?;
                Ok(format!("[{inner}; {length}]"))
            },
        )
    }

    fn definitions(&self) -> Result<String> {
        let definitions = &self.file.declarations.definitions;
        if let Some(&index) = self.file.types.unread.first() {
            let problem = format!(
                "Rust cannot mirror bit-fields, attributes or nested definitions: simplify this, {BEYOND_US}"
            );
            return Err(definitions[index].at.error(problem));
        }
        let mut items = Vec::new();
        for (name, shape, index) in &self.file.types.shapes {
            let (definition, name) = (&definitions[*index], identifier(name));
            let spell = |parsed| self.spell(parsed, "", &definition.at);
            let item = match shape {
                Shape::Alias(aliased) => format!("    pub type {name} = {};\n", spell(aliased)?),
                Shape::Record { is_union, fields } => {
                    let fields = fields.iter().map(|(name, parsed)| {
                        Ok(format!("        pub {}: {},\n", identifier(name), spell(parsed)?))
                    });
                    let fields: String = fields.collect::<Result<_>>()?;
                    let keyword = if *is_union { "union" } else { "struct" };
                    format!(
                        "    #[derive(Clone, Copy)]\n    #[repr(C)]\n    pub {keyword} {name} {{\n{fields}    }}\n"
                    )
                }
                Shape::Enum(values) => enumeration(&name, values),
            };
            items.push(rust_comment(&definition.docs, "    ") + &item);
        }
        Ok(items.join("\n"))
    }

    fn functions(&self, provider: &Provider, probe: &Probe) -> Result<String> {
        let (mut parameters, mut arguments) = (Vec::new(), String::new());
        for (index, (parameter, passing)) in self.file.passing(probe)?.into_iter().enumerate() {
            let name = parameter.name.as_deref().map_or_else(|| format!("arg{index}_"), identifier);
            let spell =
                |parsed| self.spell(parsed, &format!("super::{TYPES_MODULE}::"), &parameter.at);
            let (rust, how) = match &passing {
                Passing::Number(number) => (number.rust.to_owned(), ""),
                Passing::CString => ("&::core::ffi::CStr".to_owned(), ""),
                Passing::Slice { is_text } => {
                    (if *is_text { "&str" } else { "&[u8]" }.to_owned(), "")
                }
                Passing::Pointer(parsed) => (spell(parsed)?, ""),
                Passing::BySize(parsed) => (spell(parsed)?, "@by_size "),
            };
            parameters.push(format!("{name}: {rust}"));
            let label = parameter.name.clone().unwrap_or_default();
            arguments += &format!(
                ",\n            @declared({label:?}, {:?}) {how}{name}",
                parameter.type_text()
            );
        }
        if provider.name == "_" || probe.name == "_" {
            return Err(probe.at.error("`_` is not a name in Rust"));
        }
        let (names, function) =
            (format!("{}, {}", provider.name, probe.name), identifier(&probe.name));
        Ok(format!(
            "{}    #[inline(always)]\n    pub fn {function}({}) {{\n        ::usdt_sys::probe!({names}{arguments});\n    }}\n\n    \
             /// Whether `{}` is being traced.\n    #[inline(always)]\n    pub fn {}_enabled() -> bool {{\n        \
             ::usdt_sys::enabled!({names})\n    }}\n",
            rust_comment(&probe.docs, "    "),
            parameters.join(", "),
            probe.name,
            probe.name,
        ))
    }
}

/// As gcc and clang have it: unsigned unless a value is negative.
fn enumeration(name: &str, values: &[(String, i64)]) -> String {
    let integer = if values.iter().any(|(_, value)| *value < 0) { "i32" } else { "u32" };
    let alias = (!name.is_empty()).then(|| format!("    pub type {name} = {integer};\n"));
    let constant = |(item, value): &(String, i64)| {
        format!("    pub const {}: {integer} = {value};\n", identifier(item))
    };
    alias.into_iter().chain(values.iter().map(constant)).collect()
}
