//! Reads a crate's source into what each module defines, imports and names.

use std::collections::{BTreeMap, BTreeSet};
use std::path::{Path, PathBuf};

use proc_macro2::{TokenStream, TokenTree};
use syn::visit::{self, Visit};
use syn::{Attribute, Item, UseTree};

/// The segments of a path. As a module's name they start below the root, which has none.
pub type Segments = Vec<String>;

#[derive(Default)]
pub struct Module {
    pub defined: BTreeSet<String>,
    /// Each imported name with its path. An import within a function counts for the whole module.
    pub imports: Vec<(String, Segments)>,
    pub globs: Vec<Segments>,
    /// The paths that its code has, apart from those in `use`.
    pub mentions: BTreeSet<Segments>,
}

#[derive(Default)]
pub struct Modules(pub BTreeMap<Segments, Module>);

impl Modules {
    pub fn read(root: &Path) -> Self {
        let mut modules = Self::default();
        let folder = root.parent().unwrap().to_owned();
        Reader { modules: &mut modules, name: Vec::new(), folder }.read_file(root);
        modules
    }
}

struct Reader<'a> {
    modules: &'a mut Modules,
    name: Segments,
    /// Where the files of this module's children are.
    folder: PathBuf,
}

fn has(attributes: &[Attribute], name: &str, arguments: Option<&str>) -> bool {
    attributes.iter().any(|attribute| {
        let list = attribute.meta.require_list().ok().map(|list| list.tokens.to_string());
        attribute.path().is_ident(name) && arguments.is_none_or(|_| list.as_deref() == arguments)
    })
}

impl Reader<'_> {
    fn module(&mut self) -> &mut Module {
        self.modules.0.entry(self.name.clone()).or_default()
    }

    fn read_file(&mut self, path: &Path) {
        let text =
            std::fs::read_to_string(path).unwrap_or_else(|error| panic!("{path:?}: {error}"));
        self.module();
        self.visit_file(
            &syn::parse_file(&text).unwrap_or_else(|error| panic!("{path:?}: {error}")),
        );
    }

    fn import(&mut self, prefix: &[String], tree: &UseTree) {
        let with = |last: &syn::Ident| match last == "self" && !prefix.is_empty() {
            true => prefix.to_vec(),
            false => [prefix, &[last.to_string()]].concat(),
        };
        match tree {
            UseTree::Path(path) => self.import(&with(&path.ident), &path.tree),
            UseTree::Group(group) => group.items.iter().for_each(|tree| self.import(prefix, tree)),
            UseTree::Glob(_) => self.module().globs.push(prefix.to_vec()),
            UseTree::Rename(rename) => {
                self.module().imports.push((rename.rename.to_string(), with(&rename.ident)));
            }
            UseTree::Name(name) => {
                let path = with(&name.ident);
                self.module().imports.push((path[path.len() - 1].clone(), path));
            }
        }
    }

    /// What a macro or an attribute takes has no grammar, so any names joined by `::` are a path.
    fn scan(&mut self, tokens: TokenStream) {
        let (mut path, mut colons) = (Segments::new(), 0);
        for token in tokens {
            match token {
                TokenTree::Punct(mark) if mark.as_char() == ':' => {
                    colons += 1;
                    continue;
                }
                TokenTree::Ident(name) if colons == 2 => path.push(name.to_string()),
                other => {
                    self.module().mentions.insert(std::mem::take(&mut path));
                    match other {
                        TokenTree::Ident(name) => path.push(name.to_string()),
                        TokenTree::Group(group) => self.scan(group.stream()),
                        TokenTree::Punct(_) | TokenTree::Literal(_) => {}
                    }
                }
            }
            colons = 0;
        }
        self.module().mentions.insert(path);
    }
}

impl Visit<'_> for Reader<'_> {
    fn visit_item(&mut self, item: &Item) {
        let name = match item {
            Item::Const(item) => Some(&item.ident),
            Item::Enum(item) => Some(&item.ident),
            Item::Fn(item) => Some(&item.sig.ident),
            Item::Macro(item) if has(&item.attrs, "macro_export", None) => return,
            Item::Macro(item) => item.ident.as_ref(),
            Item::Static(item) => Some(&item.ident),
            Item::Struct(item) => Some(&item.ident),
            Item::Trait(item) => Some(&item.ident),
            Item::Type(item) => Some(&item.ident),
            Item::Union(item) => Some(&item.ident),
            Item::Use(item) => return self.import(&[], &item.tree),
            _ => None,
        };
        self.module().defined.extend(name.map(ToString::to_string));
        visit::visit_item(self, item);
    }

    fn visit_item_mod(&mut self, item: &syn::ItemMod) {
        if has(&item.attrs, "cfg", Some("test")) {
            return;
        }
        let folder = self.folder.join(item.ident.to_string());
        let name = [&self.name[..], &[item.ident.to_string()]].concat();
        let mut child = Reader { modules: self.modules, name, folder: folder.clone() };
        child.module();
        match &item.content {
            Some((_, items)) => items.iter().for_each(|item| child.visit_item(item)),
            None if folder.join("mod.rs").exists() => child.read_file(&folder.join("mod.rs")),
            None => child.read_file(&folder.with_extension("rs")),
        }
    }

    fn visit_path(&mut self, path: &syn::Path) {
        if path.leading_colon.is_none() {
            let segments = path.segments.iter().map(|segment| segment.ident.to_string());
            self.module().mentions.insert(segments.collect());
        }
        visit::visit_path(self, path);
    }

    /// `pub(crate)` and its kin have a path that names nothing to depend on.
    fn visit_visibility(&mut self, _: &syn::Visibility) {}

    fn visit_macro(&mut self, call: &syn::Macro) {
        self.visit_path(&call.path);
        self.scan(call.tokens.clone());
    }

    fn visit_meta_list(&mut self, list: &syn::MetaList) {
        self.scan(list.tokens.clone());
    }
}
