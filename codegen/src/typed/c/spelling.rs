//! Puts a provider's types into words that both C and C++ take.

use std::collections::{BTreeMap, HashSet};

use super::reserved::{IN_CXX, dialects_that_keep, standard_numbers};
use super::roles::Role;
use super::scope::{Outline, Scope};
use crate::typed::builtin;

/// In C++ a field hides a type of its name, even from the fields before it.
const GLOBAL: &str = "USDT_GLOBAL_";

/// Words that vary with the dialect are macros, and this collects those in use.
#[derive(Default)]
pub(super) struct Spelling {
    /// For each macro, a test for the preprocessor, and its text if that holds and if not.
    macros: BTreeMap<String, (&'static str, String, String)>,
    /// Every word of the provider's types, which a changed name must avoid.
    taken: HashSet<String>,
}

impl Spelling {
    pub fn new(taken: HashSet<String>) -> Self {
        Self { taken, ..Self::default() }
    }

    pub fn words(&mut self, words: &[String], roles: &[Role], scope: &Scope<'_>) -> Vec<String> {
        let with_roles = || words.iter().map(String::as_str).zip(roles.iter().copied());
        let members: HashSet<_> =
            with_roles().filter(|(_, role)| *role == Role::Member).map(|(word, _)| word).collect();
        let mut result = Vec::with_capacity(words.len());
        for (word, role) in with_roles() {
            let word = match role {
                _ if matches!(word, "userland" | "register" | "restrict") => continue,
                _ if word == "_Bool" => "bool",
                Role::Builtin => builtin::c_spelling(word).unwrap_or(word),
                _ => word,
            };
            if role == Role::HastyBrace {
                result.push(";".to_owned());
            }
            if role == Role::BareTag {
                result.push(scope.tags[word].keyword.clone());
            }
            if matches!(role, Role::Builtin | Role::Used) && members.contains(word) {
                self.macros.insert(GLOBAL.into(), (IN_CXX, "::".into(), String::new()));
                result.push(GLOBAL.into());
            }
            result.push(match dialects_that_refuse(word, role, scope) {
                Some(test) => self.renamed(word, test),
                None => word.to_owned(),
            });
        }
        result
    }

    /// A field's name, as [`words`](Self::words) has written it in its struct.
    pub fn field(&self, name: &str) -> String {
        dialects_that_keep(name).map_or_else(|| name.to_owned(), |_| self.stand_ins(name).0)
    }

    /// A macro for `name`, which has `_` after it where `test` holds.
    fn renamed(&mut self, name: &str, test: &'static str) -> String {
        let (alias, other) = self.stand_ins(name);
        self.macros.insert(alias.clone(), (test, other, name.to_owned()));
        alias
    }

    /// The macro for a name that some dialects refuse, and what those call it.
    fn stand_ins(&self, name: &str) -> (String, String) {
        let mut other = format!("{name}_");
        while self.taken.contains(&other) {
            other.push('_');
        }
        (format!("USDT_NAME_{other}"), other)
    }

    pub fn definitions(&self) -> String {
        let define = |(name, (test, changed, plain)): (&String, &(&str, String, String))| {
            format!("#if {test}\n#define {name} {changed}\n#else\n#define {name} {plain}\n#endif\n")
        };
        self.macros.iter().map(define).collect()
    }
}

/// The preprocessor's test for where the provider's name cannot stand as it is.
fn dialects_that_refuse(name: &str, role: Role, scope: &Scope<'_>) -> Option<&'static str> {
    // C++ has one space of names for tags, typedefs and namespaces.
    let is_taken_in_cxx = match role {
        Role::Other | Role::Builtin | Role::HastyBrace => return None,
        Role::Member => false,
        Role::Tag | Role::BareTag => name == "std" || standard_numbers(name).is_some(),
        Role::Declared | Role::Used if standard_numbers(name).is_some() => return None,
        Role::Declared | Role::Used => {
            let aliased = scope.names.get(name).and_then(|known| known.aliased.as_ref());
            let is_another =
                |aliased: &Outline| !matches!(aliased, Outline::Tagged(tag) if tag == name);
            if scope.tags.contains_key(name) && aliased.is_some_and(is_another) {
                return Some(IN_CXX);
            }
            name == "std"
        }
    };
    dialects_that_keep(name).or(is_taken_in_cxx.then_some(IN_CXX))
}
