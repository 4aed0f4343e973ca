//! What a symbol in an operand stands for. A note has only its name, as text.

use std::collections::HashMap;
use std::sync::OnceLock;

use object::{
    Object, ObjectSymbol, ObjectSymbolTable, RelocationFlags, RelocationTarget, SymbolFlags,
    SymbolKind, elf,
};

use super::ProbeFile;

/// The definitions of each name, indexed when the first is asked for. `None` if they differ.
#[derive(Debug, Default)]
pub(crate) struct Symbols<'a>(OnceLock<HashMap<&'a str, Option<Definition>>>);

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) struct Definition {
    /// A link-time address, or for a thread-local its offset in the file's block.
    pub value: u64,
    pub is_thread_local: bool,
}

/// An indirect function's symbol has the address of its resolver, not its own.
fn definition<'a>(symbol: &object::Symbol<'a, '_>) -> Option<(&'a str, Definition)> {
    let is_indirect = matches!(
        symbol.flags(),
        SymbolFlags::Elf { st_info, .. } if st_info.st_type() == elf::STT_GNU_IFUNC
    );
    symbol.section_index().filter(|_| !is_indirect)?;
    let unversioned = symbol.name().ok()?.split('@').next()?;
    let is_thread_local = symbol.kind() == SymbolKind::Tls;
    Some((unversioned, Definition { value: symbol.address(), is_thread_local }))
}

impl ProbeFile<'_> {
    /// The definition that this file's code means by `name`, or why that cannot be told.
    pub(crate) fn definition(&self, name: &str) -> Result<Definition, String> {
        let index = self.symbols.0.get_or_init(|| {
            // A library reaches its exports through the GOT, so there a direct reference is to a
            // static variable, which may only share its name with one.
            let exports = self.elf.dynamic_symbols().filter(|_| self.segments.is_program);
            let mut index = HashMap::new();
            for (name, found) in self.elf.symbols().chain(exports).flat_map(|s| definition(&s)) {
                let known = index.entry(name).or_insert(Some(found));
                *known = known.filter(|&known| known == found);
            }
            index
        });
        match index.get(name) {
            Some(Some(definition)) => Ok(*definition),
            Some(None) => Err(format!("the symbol `{name}` is ambiguous: the file has several")),
            None if name.starts_with(".L") => {
                Err(format!("`{name}` is a local label, which the assembler does not keep"))
            }
            None => Err(format!("the file has no symbol `{name}`; it may be stripped")),
        }
    }

    /// Whether the symbols of its static variables are gone, so that a global may only share the
    /// name of the one that a note means.
    pub fn is_stripped(&self) -> bool {
        let is_static = |symbol: object::Symbol<'_, '_>| {
            symbol.is_local() && matches!(symbol.kind(), SymbolKind::Data | SymbolKind::Text)
        };
        !self.elf.symbols().any(is_static)
    }

    /// The link-time address of the one function or variable called `name` that the file exports.
    pub fn export(&self, name: &str) -> Option<u64> {
        let all = self.elf.dynamic_symbols().flat_map(|symbol| definition(&symbol));
        let mut named = all.filter(|(found, what)| *found == name && !what.is_thread_local);
        let (_, first) = named.next()?;
        named.all(|(_, other)| other == first).then_some(first.value)
    }

    /// The link-time address of the one function or variable called `name`, exported or not.
    pub fn address_of(&self, name: &str) -> Option<u64> {
        let own = || self.definition(name).ok().filter(|found| !found.is_thread_local);
        self.export(name).or_else(|| Some(own()?.value))
    }

    /// Whether the file needs a shared library. The dynamic loader and static programs do not.
    pub fn has_imports(&self) -> bool {
        self.elf.dynamic_symbols().any(|symbol| symbol.is_undefined() && !symbol.is_weak())
    }

    /// The link-time address of the GOT entry that the loader fills with the address of `name`.
    pub(crate) fn got_entry(&self, name: &str) -> Option<u64> {
        let (symbols, wanted) =
            (self.elf.dynamic_symbol_table()?, self.architecture()?.definition().got_entry);
        self.elf.dynamic_relocations()?.find_map(|(address, relocation)| {
            let RelocationTarget::Symbol(index) = relocation.target() else { return None };
            let is_entry = relocation.flags() == RelocationFlags::Elf { r_type: wanted };
            (is_entry && symbols.symbol_by_index(index).ok()?.name() == Ok(name)).then_some(address)
        })
    }
}
