//! Writes the Rust module for a provider file.

use std::collections::HashSet;

use super::types::{Base, Shape, Type, Types};
use super::{Passing, ProviderFile, Widening};
use crate::comment::rust_comment;
use crate::error::{Location, Result};
use crate::provider::declarator::TAGS;
use crate::provider::{Probe, Provider};

const TYPES_MODULE: &str = "types";
/// The names are the provider's, and most programs use only some of them.
const ALLOW: &str =
    "#[allow(dead_code, missing_docs, nonstandard_style, clippy::all, clippy::pedantic)]";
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

/// Names that must differ in Rust, where `self` has become `self_` and tags are names like any other.
#[derive(Default)]
struct Namespace(HashSet<String>);

impl Namespace {
    fn claim(&mut self, name: String, at: &Location) -> Result<()> {
        match self.0.replace(name) {
            Some(name) => Err(at.error(format!("in Rust, two things here would be `{name}`"))),
            None => Ok(()),
        }
    }
}

struct Writer<'a> {
    file: &'a ProviderFile,
    /// The names in the module of types. A pointer to any other type is to `c_void`.
    known: HashSet<&'a str>,
    /// The names of all fields there, if they are bindgen's.
    bound_fields: Option<HashSet<&'a str>>,
}

/// `bindings` are from bindgen.
pub(super) fn module(file: &ProviderFile, bindings: Option<&str>) -> Result<String> {
    let known = match bindings {
        Some(bindings) => words_after(&["struct", "union", "type", "as"], bindings),
        None => mirrored(&file.types),
    };
    let bound_fields = bindings.map(|bindings| words_after(&["pub"], bindings));
    let writer = Writer { file, known, bound_fields };
    let types = match bindings {
        Some(bindings) => bindings.to_owned(),
        None => writer.check_definitions().map(|()| writer.definitions())?,
    };
    let mut modules = Namespace::default();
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
        modules.claim(identifier(&provider.name), &provider.at)?;
        let mut functions = Namespace::default();
        for probe in &provider.probes {
            functions.claim(identifier(&probe.identifier()), &probe.at)?;
            functions.claim(probe.identifier() + "_enabled", &probe.at)?;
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

fn words_after<'a>(keywords: &[&str], bindings: &'a str) -> HashSet<&'a str> {
    let words = bindings.split(|c: char| !c.is_ascii_alphanumeric() && c != '_');
    let words: Vec<_> = words.filter(|word| !word.is_empty()).collect();
    words.windows(2).filter(|pair| keywords.contains(&pair[0])).map(|pair| pair[1]).collect()
}

/// The types whose layout we know: those that contain only such types.
fn mirrored(types: &Types) -> HashSet<&str> {
    let mut known = HashSet::new();
    loop {
        let has_layout = |part: &Type| {
            let base_has = match &part.base {
                Base::Named(name) => known.contains(name.as_str()),
                base => *base != Base::Void,
            };
            part.lengths.iter().all(Option::is_some) && (base_has || part.pointers > 0)
        };
        let with_layout = types.shapes.iter().filter(|(name, shape, _)| match shape {
            // `typedef uint8_t u8` is so already.
            Shape::Alias(Type { base: Base::Number(number), .. }) if number.rust == name => false,
            Shape::Alias(aliased) => has_layout(aliased),
            Shape::Record { fields, .. } => fields.iter().all(|(_, field)| has_layout(field)),
            Shape::Enum(_) => true,
        });
        let next: HashSet<_> = with_layout.map(|(name, ..)| name.as_str()).collect();
        if next.len() == known.len() {
            return known;
        }
        known = next;
    }
}

impl Writer<'_> {
    /// A provider's own type may have the name of one of Rust's.
    fn primitive(&self, name: &str) -> String {
        let path = if self.known.contains(name) { "::core::primitive::" } else { "" };
        [path, name].concat()
    }

    fn check_definitions(&self) -> Result<()> {
        let declarations = &self.file.declarations;
        let parameters = declarations.probes().flat_map(|(_, probe)| &probe.parameters);
        let texts = declarations.definitions.iter().map(|definition| &definition.words);
        let pairs =
            texts.chain(parameters.map(|one| &one.words)).flat_map(|words| words.windows(2));
        let tags: HashSet<_> =
            pairs.filter(|pair| TAGS.contains(&&*pair[0])).map(|pair| &pair[1]).collect();
        let (mut types, mut constants) = (Namespace::default(), Namespace::default());
        for (name, shape, index) in &self.file.types.shapes {
            let at = &declarations.definitions[*index].at;
            if !self.known.contains(name.as_str()) {
                continue;
            }
            if !name.is_empty() {
                types.claim(identifier(name), at)?;
            }
            match shape {
                Shape::Alias(_) if tags.contains(name) => types.claim(identifier(name), at)?,
                Shape::Alias(_) => {}
                Shape::Record { is_union: true, fields } if fields.is_empty() => {
                    return Err(at.error("in Rust, a union needs a field"));
                }
                Shape::Record { fields, .. } => {
                    let mut names = Namespace::default();
                    fields.iter().try_for_each(|(name, _)| names.claim(identifier(name), at))?;
                }
                Shape::Enum(values) => {
                    values
                        .iter()
                        .try_for_each(|(name, _)| constants.claim(identifier(name), at))?;
                }
            }
        }
        Ok(())
    }

    /// `path` leads to the types from where this one is written.
    fn spell(&self, parsed: &Type, path: &str) -> String {
        let base = match &parsed.base {
            Base::Number(number) => self.primitive(number.rust),
            Base::Wide(name) => self.primitive(name),
            Base::Char => "::core::ffi::c_char".to_owned(),
            Base::Named(name) if self.known.contains(name.as_str()) => {
                format!("{path}{}", identifier(name))
            }
            Base::Void | Base::Named(_) => "::core::ffi::c_void".to_owned(),
        };
        let element = "*const ".repeat(parsed.pointers) + &base;
        parsed
            .lengths
            .iter()
            .flatten()
            .rev()
            .fold(element, |inner, length| format!("[{inner}; {length}]"))
    }

    fn definitions(&self) -> String {
        let item = |(name, shape, index): &(String, Shape, usize)| {
            let name = identifier(name);
            let item = match shape {
                Shape::Alias(aliased) => {
                    format!("    pub type {name} = {};\n", self.spell(aliased, ""))
                }
                Shape::Record { is_union, fields } => {
                    let fields = fields.iter().map(|(name, field)| {
                        format!("        pub {}: {},\n", identifier(name), self.spell(field, ""))
                    });
                    let (keyword, fields) =
                        (if *is_union { "union" } else { "struct" }, fields.collect::<String>());
                    format!(
                        "    #[derive(Clone, Copy)]\n    #[repr(C)]\n    pub {keyword} {name} {{\n{fields}    }}\n"
                    )
                }
                Shape::Enum(values) => {
                    enumeration(&name, &self.primitive(Shape::integer_of_enum(values)), values)
                }
            };
            rust_comment(&self.file.declarations.definitions[*index].docs, "    ") + &item
        };
        let shapes =
            self.file.types.shapes.iter().filter(|(name, ..)| self.known.contains(name.as_str()));
        shapes.map(item).collect::<Vec<_>>().join("\n")
    }

    /// bindgen puts `_` after a name that it keeps. So does our header, until the name is free.
    fn field(&self, name: &str) -> String {
        let Some(bound) = &self.bound_fields else { return identifier(name) };
        if bound.contains(name) && !KEYWORDS.contains(&name) {
            return name.to_owned();
        }
        let mut longer = (1..).map(|count| name.to_owned() + &"_".repeat(count));
        let definitions = &self.file.declarations.definitions;
        let is_free = |one: &String| definitions.iter().all(|own| !own.words.contains(one));
        let from_header = longer.find(is_free).filter(|one| bound.contains(&**one));
        from_header.unwrap_or_else(|| format!("{name}_"))
    }

    /// The statement that puts the struct `name` into words, where it would be smaller than those.
    fn widened(&self, name: &str, Widening { words, pieces }: &Widening) -> String {
        let mut text = format!(
            "        #[cfg(target_pointer_width = \"32\")]\n        \
             let {name} = ::usdt_sys::__private::Widened::<{words}>::ZERO"
        );
        for piece in pieces {
            let method = if piece.is_signed_word { "with_signed" } else { "with" };
            let (offset, access) = (piece.offset, piece.access(|field| self.field(field)));
            text += &format!(".{method}::<{offset}, _>({name}{access})");
        }
        text + ";\n"
    }

    fn functions(&self, provider: &Provider, probe: &Probe) -> Result<String> {
        let (mut parameters, mut arguments) = (Vec::new(), String::new());
        let (mut names, mut statements) = (Namespace::default(), String::new());
        for (index, (parameter, passing)) in self.file.passing(probe)?.into_iter().enumerate() {
            let name = parameter.name.as_deref().map_or_else(|| format!("arg{index}_"), identifier);
            names.claim(name.clone(), &parameter.at)?;
            let spell = |parsed| self.spell(parsed, &format!("super::{TYPES_MODULE}::"));
            let (rust, how) = match &passing {
                Passing::Number(number) => (number.rust.to_owned(), ""),
                Passing::CString => ("&::core::ffi::CStr".to_owned(), ""),
                Passing::Slice { is_text } => {
                    (if *is_text { "&str" } else { "&[u8]" }.to_owned(), "")
                }
                Passing::Pointer(parsed) => (spell(parsed), ""),
                Passing::BySize(Type { base: Base::Named(name), .. })
                    if !self.known.contains(name.as_str()) =>
                {
                    return Err(parameter.at.error(format!(
                        "Rust needs the layout of `{name}`: define it and all that it contains in the provider, without \
                         bit-fields, attributes, nested definitions or enum values beyond `int`, or use `Builder::bindgen`"
                    )));
                }
                Passing::BySize(parsed) => (spell(parsed), "@by_size "),
            };
            statements.extend(self.file.widening(&passing).map(|how| self.widened(&name, &how)));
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
        let names = match probe.name.contains('-') {
            true => format!("@named({:?}, {:?})", provider.name, probe.name),
            false => format!("{}, {}", provider.name, probe.name),
        };
        let (docs, parameters) = (rust_comment(&probe.docs, "    "), parameters.join(", "));
        let (name, stem) = (&probe.name, probe.identifier());
        let function = identifier(&stem);
        Ok(format!(
            "{docs}    #[inline(always)]
    pub fn {function}({parameters}) {{
{statements}        ::usdt_sys::probe!({names}{arguments});
    }}

    /// Whether `{name}` is being traced.
    #[inline(always)]
    pub fn {stem}_enabled() -> bool {{
        ::usdt_sys::enabled!({names})
    }}

    /// The test of `{name}`, under the name that `usdt_sys::provider!` gives it.
    pub mod {function} {{
        #[allow(unused_imports)]
        pub use super::{stem}_enabled as enabled;
    }}
"
        ))
    }
}

fn enumeration(name: &str, integer: &str, values: &[(String, i64)]) -> String {
    let alias = (!name.is_empty()).then(|| format!("    pub type {name} = {integer};\n"));
    let constant = |(item, value): &(String, i64)| {
        format!("    pub const {}: {integer} = {value};\n", identifier(item))
    };
    alias.into_iter().chain(values.iter().map(constant)).collect()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_widened_struct_has_its_fields_read_by_bindgens_names() {
        let folder = tempfile::tempdir().unwrap();
        let path = folder.path().join("p.d");
        let provider = "struct s { void *linux; short linux_, type, plain; }; provider a { probe b(struct s v); };";
        std::fs::write(&path, provider).unwrap();
        let bindings = "pub struct s { pub linux__: *mut u8, pub linux_: i16, pub type_: i16, pub plain: i16 }";
        let text = module(&ProviderFile::read(&path, &[]).unwrap(), Some(bindings)).unwrap();
        for piece in ["0, _>(v.linux__)", "8, _>(v.linux_)", "10, _>(v.type_)", "12, _>(v.plain)"] {
            assert!(text.contains(piece), "{piece} in {text}");
        }
    }
}
