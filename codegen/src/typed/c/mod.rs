//! Writes the C header for a provider file.

mod reserved;
mod roles;
mod scope;
mod spelling;

use std::fmt::Write;

use super::types::{Base, Type};
use super::{Passing, ProviderFile, Widening};
use crate::comment::c_comment;
use crate::error::Result;
use crate::header::{
    KINDS, TRAITS, TYPED, UNSUPPORTED, WIDENED, engine, semaphore_symbol, signature_entry,
};
use crate::provider::declarator::{QUALIFIERS, specifiers_length, spell};
use crate::provider::{Definition, Parameter, Probe, Provider};
use roles::Role;
use scope::Scope;
use spelling::Spelling;

/// gcc takes no more operands than this in one asm statement.
const MAX_OPERANDS: usize = 30;

/// The aliases are typedefs and not macros, so that `string a, b;` declares two pointers.
const PRELUDE: &str = "\
#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>
#ifndef USDT_KIT_ALIASES_
#define USDT_KIT_ALIASES_
typedef const char *usdt_cstr_;
typedef const void *usdt_ptr_;
#endif
";

/// Reads the provider's types in the order of the header, and writes them in C.
struct Translator<'a> {
    scope: Scope<'a>,
    spelling: Spelling,
}

impl Translator<'_> {
    fn parameter(&mut self, parameter: &Parameter) -> Result<Vec<String>> {
        let roles = roles::of_parameter(parameter, &mut self.scope)?;
        Ok(self.spelling.words(&parameter.words, &roles, &self.scope))
    }
}

pub(super) fn header(file: &ProviderFile) -> Result<String> {
    let (definitions, includes) = (&file.declarations.definitions, &file.declarations.includes);
    let mut scope = Scope::new(&file.types, !includes.is_empty());
    let read = |definition| {
        check_characters(definition).and_then(|()| roles::of_definition(definition, &mut scope))
    };
    let roles = definitions.iter().map(read).collect::<Result<Vec<_>>>()?;
    let taken = definitions.iter().flat_map(|definition| &definition.words).cloned().collect();
    let mut translator = Translator { scope, spelling: Spelling::new(taken) };
    let mut body = String::new();
    for (definition, roles) in definitions.iter().zip(&roles) {
        if !repeats_standard_type(definition, roles) {
            let words = translator.spelling.words(&definition.words, roles, &translator.scope);
            body += &format!("\n{}{}", c_comment(&definition.docs), laid_out(words));
        }
    }
    for provider in &file.declarations.providers {
        if !provider.docs.is_empty() {
            body += &format!("\n{}", c_comment(&provider.docs));
        }
        for probe in &provider.probes {
            body.push('\n');
            probe.push_c_comment(provider, &mut body);
            body += &macros(file, provider, probe, &mut translator)?;
        }
    }
    // Two files may declare parts of one provider, so its name would not do for a guard.
    let first = file
        .declarations
        .probes()
        .next()
        .map(|(provider, probe)| probe.macro_name(provider))
        .unwrap_or_default();
    let includes: String = includes.iter().map(|include| format!("#include {include}\n")).collect();
    let body = [PRELUDE, &includes, &translator.spelling.definitions(), &body].concat();
    Ok(format!(
        "/* Written by `usdt gen`. Edit the provider, not this file. */\n\
         #ifndef USDT_GEN_{first}_H_\n#define USDT_GEN_{first}_H_\n\n{body}\n{}\n{UNSUPPORTED}\n{KINDS}\n{TRAITS}\n{TYPED}\n{WIDENED}\n#endif\n",
        engine(),
    ))
}

/// D has no `#include <stdint.h>`, so providers define its types. They have been found to agree.
fn repeats_standard_type(definition: &Definition, roles: &[Role]) -> bool {
    let declared = definition.words.iter().zip(roles).filter(|(_, role)| **role == Role::Declared);
    matches!(Vec::from_iter(declared)[..], [(name, _)] if reserved::standard_numbers(name).is_some())
}

fn check_characters(definition: &Definition) -> Result<()> {
    let is_allowed = |word: &&String| {
        matches!(word.as_bytes(), [b'\'', c, b'\''] if c.is_ascii_alphanumeric())
            || word
                .chars()
                .all(|c| c.is_ascii_alphanumeric() || "_*()[]{},;:=<>+-|&~^!/%.".contains(c))
    };
    if let Some(stray) = definition.words.iter().find(|word| !is_allowed(word)) {
        return Err(definition
            .at
            .error(format!("this definition has `{stray}`, which cannot be part of a type")));
    }
    Ok(())
}

fn laid_out(mut words: Vec<String>) -> String {
    words.push(";".to_owned());
    let (mut text, mut depth) = (String::new(), 0_usize);
    for line in
        words.chunk_by(|before, after| !matches!(before.as_str(), "{" | ";") && after != "}")
    {
        depth = depth.saturating_sub((line[0] == "}").into());
        let _ = writeln!(text, "{}{}", "\t".repeat(depth), spell(line));
        depth += usize::from(line[line.len() - 1] == "{");
    }
    text
}

fn unqualified(words: &[String]) -> Vec<String> {
    words.iter().filter(|word| !QUALIFIERS.contains(&word.as_str())).cloned().collect()
}

/// The pointer's type, made to accept a pointer to const as well.
fn pointer_type(
    parameter: &Parameter,
    parsed: &Type,
    translator: &mut Translator<'_>,
) -> Result<String> {
    const ANY: &str = "const volatile void *";
    // The header's `off_t` is an `int64_t`, which the program's need not be on a 32-bit target.
    let is_to_offset = parameter.words.iter().any(|word| word == "off_t");
    if is_to_offset || parsed.base == Base::Void && parsed.pointers == 1 {
        return Ok(ANY.to_owned());
    }
    let words = translator.parameter(parameter)?;
    let (specifiers, rest) = words.split_at(specifiers_length(&words).unwrap_or(0));
    let is_direct =
        parsed.pointers == 1 && rest.first().is_some_and(|word| word == "*" || word == "[");
    let is_array = rest.iter().any(|word| word == "[")
        || parameter.words.chunks(1).any(|word| translator.scope.types.is_array(word));
    Ok(if is_direct {
        format!("const volatile {} *", spell(&unqualified(specifiers)))
    } else if is_array {
        ANY.to_owned()
    } else {
        spell(&words)
    })
}

/// The pieces of one probe's macro.
#[derive(Default)]
struct MacroParts {
    names: Vec<String>,
    declarations: Vec<String>,
    statements: Vec<String>,
    specs: Vec<String>,
    signature: Vec<String>,
    operands: Vec<String>,
    slots: Vec<String>,
    operand_count: usize,
}

impl MacroParts {
    /// Adds one macro parameter of type `c`. It returns its number and name, and the arguments of the
    /// macro that declares it.
    fn parameter(&mut self, label: &str, c: &str, declared: &str) -> (usize, String, String) {
        let number = self.names.len();
        let name = format!("usdt_arg{number}_");
        let declaration = format!("{number}, {c}, {name}, \"{label} must be {declared}\"");
        self.names.push(name.clone());
        (number, name, declaration)
    }

    fn scalar(&mut self, label: &str, c: &str, declared: &str) {
        let (n, name, declaration) = self.parameter(label, c, declared);
        self.declarations.push(format!("USDT_DECLARED_({declaration})"));
        self.specs.push(format!("USDT_SCALAR_SPEC_({n})"));
        self.operands.push(format!("USDT_SCALAR_OPERANDS_({n}, {name})"));
        self.statements.push(format!("USDT_SCALAR_USE_({n}, {name})"));
        self.slots.push("1".to_owned());
        self.operand_count += 2;
    }

    /// Returns the assembly for its kind.
    fn by_size(
        &mut self,
        (label, c, declared): (&str, &str, &str),
        widening: Option<Widening>,
        spelling: &Spelling,
    ) -> String {
        let (n, name, declaration) = self.parameter(label, c, declared);
        if let Some(Widening { words, pieces }) = widening {
            self.declarations.push(format!("USDT_WIDENED_({declaration}, {words})"));
            self.statements.extend(pieces.iter().map(|piece| {
                let sort = if piece.is_signed_word { "SIGNED_" } else { "" };
                let access = piece.access(|field| spelling.field(field));
                format!("USDT_{sort}PIECE_({n}, {}, {access})", piece.offset)
            }));
        } else {
            self.declarations.push(format!("USDT_DECLARED_({declaration})"));
            self.declarations.push(format!("USDT_SIZED_HOLD_({n}, {name})"));
        }
        self.statements.push(format!("USDT_SIZED_SPLIT_({n})"));
        self.specs.push(format!("USDT_SIZED_SPEC_({n})"));
        self.operands.push(format!("USDT_SIZED_OPERANDS_({n})"));
        self.slots.push(format!("USDT_SIZED_SLOTS_({n})"));
        self.operand_count += 3;
        format!("USDT_SIZED_KIND_({n})")
    }

    fn add(
        &mut self,
        label: &str,
        parameter: &Parameter,
        passing: &Passing,
        widening: Option<Widening>,
        translator: &mut Translator<'_>,
    ) -> Result<()> {
        let declared = parameter.type_text();
        let mut fixed = |kind: &str, parts: &[(&str, &str)]| {
            parts.iter().for_each(|(c, wanted)| self.scalar(label, c, wanted));
            format!("USDT_KIND_{}_", kind.to_ascii_uppercase())
        };
        let length = ("size_t", "followed by its length");
        let kind = match passing {
            Passing::Number(number) => fixed(number.rust, &[(number.c, &declared)]),
            Passing::CString => fixed("cstr", &[("const char *", "a string")]),
            Passing::Slice { is_text: true } => {
                fixed("str", &[("const char *", "a string"), length])
            }
            Passing::Slice { is_text: false } => {
                fixed("bytes", &[("const void *", "a pointer"), length])
            }
            Passing::Pointer(parsed) => {
                fixed("ptr", &[(&pointer_type(parameter, parsed, translator)?, &declared)])
            }
            Passing::BySize(_) => {
                let c = spell(&unqualified(&translator.parameter(parameter)?));
                self.by_size((label, &c, &declared), widening, &translator.spelling)
            }
        };
        self.signature.push(format!("{kind} {}", signature_entry(parameter)));
        Ok(())
    }
}

fn macros(
    file: &ProviderFile,
    provider: &Provider,
    probe: &Probe,
    translator: &mut Translator<'_>,
) -> Result<String> {
    let (name, symbol) = (probe.macro_name(provider), semaphore_symbol(provider, probe));
    if let Some(objection) = reserved::objection(&name) {
        return Err(probe.at.error(objection));
    }
    let mut pieces = MacroParts::default();
    for (index, (parameter, passing)) in file.passing(probe)?.into_iter().enumerate() {
        let label = format!(
            "{name}: {}",
            parameter.name.clone().unwrap_or_else(|| format!("argument {}", index + 1))
        );
        pieces.add(&label, parameter, &passing, file.widening(&passing), translator)?;
        if pieces.operand_count > MAX_OPERANDS {
            return Err(parameter.at.error("too many arguments of types whose size is not known; define the numbers among them here"));
        }
    }
    let MacroParts { names, declarations, statements, specs, signature, operands, slots, .. } =
        pieces;
    let lines = |pieces: &[String]| {
        pieces.iter().map(|piece| format!("\t\t{piece} \\\n")).collect::<String>()
    };
    let barrier = if operands.is_empty() { "" } else { " : \"memory\"" };
    Ok(format!(
        "#define {name}({}) \\\n\tdo {{ \\\n{}\t\tUSDT_CHECK_SLOTS_({}) \\\n{}\
         \t\tUSDT_ASM_(USDT_IF_TESTED_, {symbol}, \"{}\", \"{}\", \\\n\t\t\t{}, \\\n\t\t\tUSDT_SIGNATURE_({}), \\\n\
         \t\t\t{}{barrier}) \\\n\t}} while (0)\n\
         #define {name}_ENABLED() USDT_TEST_({symbol})\n",
        names.join(", "),
        lines(&declarations),
        ["0".to_owned()].into_iter().chain(slots).collect::<Vec<_>>().join(" + "),
        lines(&statements),
        provider.name,
        probe.name,
        specs.join(" USDT_SPACE_ "),
        signature.join(" "),
        operands.join(", "),
    ))
}
