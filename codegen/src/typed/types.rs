//! Works out what the types in a provider are.

use std::collections::{HashMap, HashSet};

use super::builtin::{self, Number};
use crate::provider::declarator::{
    KEYWORDS, QUALIFIERS, TAGS, closing, specifiers_length, split_name, split_outside_brackets,
};
use crate::provider::expression::evaluate;
use crate::provider::{Definition, is_identifier};

#[derive(Clone, Debug, PartialEq)]
pub(crate) struct Type {
    pub base: Base,
    pub pointers: usize,
    /// An array's lengths from the outside in, with `None` for one that is absent or not understood.
    pub lengths: Vec<Option<i64>>,
}

#[derive(Clone, Debug, PartialEq)]
pub(crate) enum Base {
    Void,
    /// Its sign depends on the target.
    Char,
    Number(&'static Number),
    /// `i128` or `u128`.
    Wide(&'static str),
    /// A struct, union, enum or typedef, by its bare name.
    Named(String),
}

/// A definition that Rust can mirror.
#[derive(Debug, PartialEq)]
pub(crate) enum Shape {
    Alias(Type),
    Record { is_union: bool, fields: Vec<(String, Type)> },
    Enum(Vec<(String, i64)>),
}

impl Shape {
    /// As gcc and clang have it: unsigned unless a value is negative.
    pub fn integer_of_enum(values: &[(String, i64)]) -> &'static str {
        if values.iter().any(|(_, value)| *value < 0) { "i32" } else { "u32" }
    }
}

/// The named types of a provider file.
#[derive(Debug, Default)]
pub(crate) struct Types {
    /// In the order of the file, each with the index of its definition. An enum may have no name.
    pub shapes: Vec<(String, Shape, usize)>,
    by_name: HashMap<String, usize>,
    aliases: HashSet<String>,
    /// Names that the provider gives a meaning which we cannot tell, or more than one.
    opaque: HashSet<String>,
    constants: HashMap<String, i64>,
}

impl Types {
    /// The `opaque` names mean nothing to us, even if they are those of built-in types.
    pub fn new(definitions: &[Definition], opaque: HashSet<String>) -> Self {
        let mut types = Self { opaque, ..Self::default() };
        for (index, definition) in definitions.iter().enumerate() {
            match types.read(&definition.words) {
                Some(named) => {
                    named.into_iter().for_each(|(name, shape)| types.add(name, shape, index))
                }
                // One that is beyond us, such as one with bit-fields, stays unknown. C has no trouble with it.
                None => types.opaque.extend(typedef_names(&definition.words).cloned()),
            }
        }
        types
    }

    fn add(&mut self, name: String, shape: Shape, index: usize) {
        // `typedef struct item item` adds nothing where tags are not apart from names.
        if matches!(&shape, Shape::Alias(Type { base: Base::Named(same), pointers: 0, lengths }) if *same == name && lengths.is_empty())
        {
            if !self.by_name.contains_key(&name) && builtin::is_name(&name) {
                self.opaque.insert(name);
            }
            return;
        }
        let is_retyped = matches!(shape, Shape::Alias(_)) && !self.aliases.insert(name.clone());
        match (self.get(&name), &shape) {
            _ if name.is_empty() => {}
            (Some(earlier), _) if *earlier == shape => return,
            _ if is_retyped => drop(self.opaque.insert(name.clone())),
            (Some(Shape::Enum(_)), Shape::Enum(_)) => drop(self.opaque.insert(name.clone())),
            _ => {}
        }
        self.by_name.insert(name.clone(), self.shapes.len());
        self.shapes.push((name, shape, index));
    }

    pub fn get(&self, name: &str) -> Option<&Shape> {
        let index = self.by_name.get(name).filter(|_| !self.opaque.contains(name))?;
        Some(&self.shapes[*index].1)
    }

    /// Whether the provider gives `name` two meanings that we can tell apart.
    pub fn is_ambiguous(&self, name: &str) -> bool {
        self.by_name.contains_key(name) && self.opaque.contains(name)
    }

    /// Whether the provider gives `name` a meaning of its own.
    pub fn defines(&self, name: &str) -> bool {
        self.by_name.contains_key(name) || self.opaque.contains(name)
    }

    /// Whether it is a struct or union with no field, or only arrays of no elements.
    pub fn is_empty(&self, parsed: &Type) -> bool {
        let Base::Named(name) = &parsed.base else { return false };
        let is_empty = |(_, field): &(String, Type)| field.lengths.contains(&Some(0));
        matches!(self.get(name), Some(Shape::Record { fields, .. }) if fields.iter().all(is_empty))
    }

    /// Whether `words` are the name of a typedef for an array.
    pub fn is_array(&self, words: &[String]) -> bool {
        let Some(Type { base: Base::Named(name), pointers: 0, .. }) = self.parse(words) else {
            return false;
        };
        matches!(self.get(&name), Some(Shape::Alias(aliased)) if !aliased.lengths.is_empty())
    }

    /// The type of a declaration without its name, with the provider's typedefs looked through.
    pub fn parse(&self, words: &[String]) -> Option<Type> {
        let (specifiers, mut rest) = words.split_at(specifiers_length(words).ok()?);
        let specifiers: Vec<_> = specifiers
            .iter()
            .map(String::as_str)
            .filter(|word| !QUALIFIERS.contains(word))
            .collect();
        let plain = |base, pointers| Type { base, pointers, lengths: Vec::new() };
        let mut parsed = match specifiers[..] {
            [tag, name] if TAGS.contains(&tag) => plain(Base::Named(name.to_owned()), 0),
            // The provider's own names come before ours.
            [name] if self.defines(name) => match self.get(name) {
                Some(Shape::Alias(aliased)) if aliased.lengths.is_empty() => aliased.clone(),
                _ => plain(Base::Named(name.to_owned()), 0),
            },
            ["void"] => plain(Base::Void, 0),
            ["char"] => plain(Base::Char, 0),
            ["ptr"] => plain(Base::Void, 1),
            ["string" | "cstr"] => plain(Base::Char, 1),
            ["__int128"] | ["signed", "__int128"] => plain(Base::Wide("i128"), 0),
            ["unsigned", "__int128"] => plain(Base::Wide("u128"), 0),
            _ => match (builtin::find(&specifiers), &specifiers[..]) {
                (Some(number), _) => plain(Base::Number(number), 0),
                (None, &[name]) if !KEYWORDS.contains(&name) => {
                    plain(Base::Named(name.to_owned()), 0)
                }
                _ => return None,
            },
        };
        while let Some(word) = rest.first() {
            let length = if word == "[" { closing(rest, 0)? + 1 } else { 1 };
            match word.as_str() {
                "*" => parsed.pointers += 1,
                "[" => parsed
                    .lengths
                    .push(self.value(&rest[1..length - 1]).filter(|length| *length >= 0)),
                // A pointer to a function or to an array is only an address to a tracer.
                "(" => return Some(plain(Base::Void, 1)),
                qualifier if QUALIFIERS.contains(&qualifier) => {}
                _ => return None,
            }
            rest = &rest[length..];
        }
        Some(parsed)
    }

    pub fn value(&self, words: &[String]) -> Option<i64> {
        evaluate(words, &|name| self.constants.get(name).copied())
    }

    /// The types that one definition names.
    fn read(&mut self, words: &[String]) -> Option<Vec<(String, Shape)>> {
        let is_typedef = words.first()? == "typedef";
        let words = &words[usize::from(is_typedef)..];
        let aliases = |declared: Vec<_>| {
            declared.into_iter().map(|(name, aliased)| (name, Shape::Alias(aliased)))
        };
        let Some(open) = words.iter().position(|word| word == "{") else {
            return if is_typedef {
                Some(aliases(self.declarators(words)?).collect())
            } else {
                (words.len() == 2).then(Vec::new)
            };
        };
        let close = closing(words, open)?;
        let (body, declarators) = (&words[open + 1..close], &words[close + 1..]);
        let (keyword, name) = match &words[..open] {
            [keyword, tag] => (keyword, tag.clone()),
            [keyword] => match declarators {
                [name] => (keyword, name.clone()),
                // A declarator such as `*handle` or `pair[2]` does not name the struct itself.
                _ => (
                    keyword,
                    declarators
                        .iter()
                        .find(|word| is_identifier(word))
                        .map(|name| format!("{name}_"))
                        .unwrap_or_default(),
                ),
            },
            _ => return None,
        };
        let shape = match keyword.as_str() {
            "enum" => Shape::Enum(self.enumerators(body)?),
            "struct" | "union" if !name.is_empty() => {
                let statements = split_outside_brackets(body, ";", false)
                    .into_iter()
                    .filter(|words| !words.is_empty());
                let fields =
                    statements.map(|words| self.declarators(words)).collect::<Option<Vec<_>>>()?;
                Shape::Record { is_union: keyword == "union", fields: fields.concat() }
            }
            _ => return None,
        };
        let declared = match declarators {
            [] => Vec::new(),
            _ if is_typedef => {
                self.declarators(&[&[keyword.clone(), name.clone()], declarators].concat())?
            }
            _ => return None,
        };
        Some([(name, shape)].into_iter().chain(aliases(declared)).collect())
    }

    /// The names and types in a declaration such as `long x, *y, z[2]`.
    fn declarators(&self, words: &[String]) -> Option<Vec<(String, Type)>> {
        let (specifiers, rest) = words.split_at(specifiers_length(words).ok()?);
        let one = |declarator: &[String]| {
            let (name, words) = split_name([specifiers, declarator].concat()).ok()?;
            Some((name?, self.parse(&words)?))
        };
        split_outside_brackets(rest, ",", false).into_iter().map(one).collect()
    }

    fn enumerators(&mut self, body: &[String]) -> Option<Vec<(String, i64)>> {
        let mut items: Vec<(String, i64)> = Vec::new();
        for words in split_outside_brackets(body, ",", false) {
            let value = match words {
                [] => continue,
                [_] => items.last().map_or(Some(0), |(_, previous)| previous.checked_add(1))?,
                [_, equals, value @ ..] if equals == "=" => self.value(value)?,
                _ => return None,
            };
            let is_unsigned = |word: &String| {
                word.starts_with(|c: char| c.is_ascii_digit()) && word.contains(['u', 'U'])
            };

            // Such a value would depend on the types of C's literals, which we do not track.
            let is_doubtful =
                i32::try_from(value).is_err() || (value < 0 && words.iter().any(is_unsigned));
            if is_doubtful || !is_identifier(&words[0]) {
                return None;
            }
            self.constants.insert(words[0].clone(), value);
            items.push((words[0].clone(), value));
        }
        Some(items)
    }
}

/// The names that a typedef may declare, without reading it: the last, or those after its braces.
pub(super) fn typedef_names(words: &[String]) -> impl Iterator<Item = &String> {
    let start = match words.iter().rposition(|word| word == "}") {
        _ if words.first().is_none_or(|word| word != "typedef") => words.len(),
        Some(close) => close,
        None => words.len() - 1,
    };
    // Attributes and lengths come last, and may name other types.
    let declarators = words[start..].iter().take_while(|word| *word != "(" && *word != "[");
    let last = words[start..].last();
    declarators.chain(last).filter(|word| is_identifier(word) && !KEYWORDS.contains(&word.as_str()))
}
