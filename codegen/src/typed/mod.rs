//! Typed probes: one provider file gives a C header and a Rust module that write the same notes.

mod builtin;
mod c;
mod passing;
mod rust;
mod types;
mod wide;

use std::collections::HashSet;
use std::path::Path;

use crate::error::{Error, Result};
use crate::file::read_text;
use crate::provider::lexer::lex;
use crate::provider::preprocess::{prelude, preprocess};
use crate::provider::{self, Declarations, MAX_ARGUMENTS, Parameter, Probe};
pub(crate) use passing::Passing;
pub(crate) use types::{Base, Shape, Type, Types};
use wide::{WideLayouts, Widening};

/// A provider file, read and checked.
///
/// ```no_run
/// let file = usdt_gen::ProviderFile::read("probes.d".as_ref(), &[])?;
/// let (header, module) = (file.c()?, file.rust()?);
/// # Ok::<(), usdt_gen::Error>(())
/// ```
#[derive(Debug)]
pub struct ProviderFile {
    declarations: Declarations,
    types: Types,
    layouts: WideLayouts,
}

impl ProviderFile {
    /// Reads a `.toml` provider, or with any other extension a D one. `defines` are `NAME` or
    /// `NAME=VALUE`, for its `#if`s.
    pub fn read(path: &Path, defines: &[String]) -> Result<Self> {
        let (text, name) = (read_text(path)?, path.display().to_string());
        let declarations =
            if path.extension().is_some_and(|extension| extension.eq_ignore_ascii_case("toml")) {
                provider::toml::parse(&text, &name)?
            } else {
                let prelude = prelude(defines);
                let source = preprocess(lex(&text, &name, false)?, &prelude)?;
                Declarations {
                    includes: source.includes.clone(),
                    ..provider::d::parse(&source.tokens)?
                }
            };
        if declarations.probes().next().is_none() {
            return Err(Error::Other(format!("{name} declares no probe")));
        }
        declarations.check(|provider, probe| {
            let name = probe.macro_name(provider);
            [format!("{name}_ENABLED"), name]
        })?;
        let types = Types::new(&declarations.definitions, HashSet::new());
        Ok(Self { layouts: WideLayouts::of(&types), types, declarations })
    }

    /// The provider and name of each probe.
    pub fn probes(&self) -> impl Iterator<Item = (&str, &str)> {
        self.declarations.probes().map(|(provider, probe)| (&*provider.name, &*probe.name))
    }

    /// For each of [`probes`](Self::probes), the name of each argument and its type as a signature
    /// calls it, such as `u32`, `cstr` or `str`. It is `?` if only the compiler knows.
    #[doc(hidden)]
    pub fn arguments(&self) -> impl Iterator<Item = Vec<(Option<&str>, &'static str)>> {
        let kind = |parameter| match self.passing_of(parameter) {
            Ok(Passing::Number(number)) => number.rust,
            Ok(Passing::CString) => "cstr",
            Ok(Passing::Slice { is_text: true }) => "str",
            Ok(Passing::Slice { is_text: false }) => "bytes",
            Ok(Passing::Pointer(_)) => "ptr",
            Ok(Passing::BySize(_)) | Err(_) => "?",
        };
        self.declarations.probes().map(move |(_, probe)| {
            probe.parameters.iter().map(|one| (one.name.as_deref(), kind(one))).collect()
        })
    }

    /// A line for each struct after which arguments may have other slots on 32-bit targets.
    #[doc(hidden)]
    pub fn warnings(&self) -> Vec<String> {
        let (records, mut warnings) = (self.record_names(), Vec::new());
        for (_, probe) in self.declarations.probes() {
            for parameter in probe.parameters.split_last().map_or(&[][..], |(_, rest)| rest) {
                if let Ok(Passing::BySize(parsed)) = self.passing_of(parameter)
                    && let Base::Named(name) = &parsed.base
                    && records.contains(name)
                    && !self.layouts.knows(&parsed)
                {
                    warnings.push(format!(
                        "{}:{}: the layout of `{}` is left to the compiler, so on 32-bit targets \
                         the arguments after it may have other slots; pass it last, or its address",
                        parameter.at.file,
                        parameter.at.line,
                        parameter.type_text()
                    ));
                }
            }
        }
        warnings
    }

    /// The tags and typedefs that the provider shows to be structs or unions.
    fn record_names(&self) -> HashSet<&String> {
        let is_keyword = |word: &String| word == "struct" || word == "union";
        let parameters = self.declarations.probes().flat_map(|(_, probe)| &probe.parameters);
        let definitions = || self.declarations.definitions.iter().map(|one| &one.words);
        let pairs =
            definitions().chain(parameters.map(|one| &one.words)).flat_map(|all| all.windows(2));
        let tags = pairs.filter(|pair| is_keyword(&pair[0])).map(|pair| &pair[1]);
        let records = definitions().filter(|words| words.iter().take(3).any(is_keyword));
        tags.chain(records.flat_map(|words| types::typedef_names(words))).collect()
    }

    /// A self-contained header for C and C++.
    pub fn c(&self) -> Result<String> {
        c::header(self)
    }

    /// A module for Rust, which needs the crate `usdt-sys`.
    pub fn rust(&self) -> Result<String> {
        rust::module(self, None)
    }

    /// The Rust module, with these definitions for the provider's C types in place of our own.
    #[cfg(feature = "bindgen")]
    pub(crate) fn rust_with(&self, bindings: &str) -> Result<String> {
        rust::module(self, Some(bindings))
    }

    /// The names of the types that the provider defines or uses.
    #[cfg(feature = "bindgen")]
    pub(crate) fn type_names(&self) -> impl Iterator<Item = &String> {
        let used = self
            .declarations
            .probes()
            .flat_map(|(_, probe)| &probe.parameters)
            .flat_map(|parameter| &parameter.words);
        let defined = self.declarations.definitions.iter().flat_map(|definition| &definition.words);
        used.chain(defined).filter(|word| provider::is_identifier(word))
    }

    fn passing<'a>(&self, probe: &'a Probe) -> Result<Vec<(&'a Parameter, Passing)>> {
        let (mut all, mut slots) = (Vec::new(), 0);
        for parameter in &probe.parameters {
            let passing = self.passing_of(parameter)?;
            slots += if matches!(passing, Passing::Slice { .. }) { 2 } else { 1 };
            if slots > MAX_ARGUMENTS {
                return Err(parameter.at.error(format!(
                    "a probe has {MAX_ARGUMENTS} slots, and `str` and `bytes` take two"
                )));
            }
            if matches!(&passing, Passing::BySize(parsed) if self.types.is_empty(parsed)) {
                return Err(parameter.at.error("this type has no bytes to pass"));
            }
            if parameter.name.is_some()
                && all.iter().any(|(earlier, _): &(&Parameter, _)| earlier.name == parameter.name)
            {
                return Err(parameter.at.error("an earlier argument has this name"));
            }
            all.push((parameter, passing));
        }
        Ok(all)
    }

    fn widening(&self, passing: &Passing) -> Option<Widening> {
        let Passing::BySize(parsed) = passing else { return None };
        self.layouts.widening(parsed, &self.types)
    }

    fn passing_of(&self, parameter: &Parameter) -> Result<Passing> {
        Passing::of(&parameter.words, &self.types).ok_or_else(|| {
            parameter.at.error(format!(
                "`{}` is not a type that C and Rust can both pass",
                parameter.type_text()
            ))
        })
    }
}
