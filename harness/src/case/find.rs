//! Finds cases by path or by name.

use std::collections::HashSet;
use std::path::{Path, PathBuf};

use walkdir::WalkDir;

use super::{Case, Language};
use crate::base::error::{At, Error, Result};

/// A case that has not been read yet, so that a malformed one stops only runs that select it.
#[derive(Clone)]
struct Found {
    name: String,
    path: PathBuf,
    files: Vec<(PathBuf, Language)>,
}

impl Case {
    /// The cases that `selectors` ask for, or all those in `folders` if there are none.
    ///
    /// A selector is the path of a case or of a folder of cases; failing that, a name within
    /// `folders`, whose leading folders and extension may be left out. It may end in `@variant`.
    /// `folders` is not asked if all are paths.
    pub fn find(
        selectors: &[String],
        folders: impl Fn() -> Result<Vec<PathBuf>>,
    ) -> Result<Vec<Self>> {
        let mut cases = Vec::new();
        if selectors.is_empty() {
            cases = load(&within_all(&folders()?)?)?;
        }
        let mut seen = HashSet::new();
        for selector in selectors {
            let is_new =
                |case: &Self| seen.insert((case.sources[0].path.clone(), case.variant.clone()));
            cases.extend(select(selector, &folders)?.into_iter().filter(is_new));
        }
        Ok(cases)
    }

    /// The cases at these paths, each of which may end in `@variant`.
    pub fn at(paths: impl IntoIterator<Item = impl AsRef<Path>>) -> Result<Vec<Self>> {
        let selectors = paths.into_iter().map(|path| path.as_ref().display().to_string());
        Self::find(&selectors.collect::<Vec<_>>(), || Ok(Vec::new()))
    }
}

fn select(selector: &str, folders: impl Fn() -> Result<Vec<PathBuf>>) -> Result<Vec<Case>> {
    let (stem, variant) = match selector.rsplit_once('@') {
        Some((stem, variant)) if !Path::new(selector).exists() => (stem, Some(variant)),
        _ => (selector, None),
    };
    let path = Path::new(stem);
    let found = if path.exists() {
        // The `main` of a folder stands for the folder, as it would not link alone.
        let folder = path.parent().filter(|_| is_main(path));
        let folder =
            folder.map(|folder| if folder == Path::new("") { Path::new(".") } else { folder });
        within(folder.unwrap_or(path), Path::new(""))?
    } else {
        within_all(&folders()?)?.into_iter().filter(|found| is_named(&found.name, path)).collect()
    };
    let mut cases = load(&found)?;
    cases.retain(|case| variant.is_none() || case.variant.as_deref() == variant);
    if cases.is_empty() {
        return Err(Error::Other(format!(
            "no case matches `{selector}`; give a C, C++ or Rust file, a folder, or a name from `usdt test --list`"
        )));
    }
    Ok(cases)
}

fn load(found: &[Found]) -> Result<Vec<Case>> {
    let variants = found.iter().map(|found| Case::load(&found.name, &found.path, &found.files));
    Ok(variants.collect::<Result<Vec<_>>>()?.into_iter().flatten().collect())
}

fn is_named(name: &str, wanted: &Path) -> bool {
    let name = Path::new(name);
    !wanted.as_os_str().is_empty()
        && (name.starts_with(wanted)
            || name.ends_with(wanted)
            || name.with_extension("").ends_with(wanted))
}

fn is_main(path: &Path) -> bool {
    path.file_stem().is_some_and(|stem| stem == "main") && Language::of(path).is_some()
}

fn within_all(folders: &[PathBuf]) -> Result<Vec<Found>> {
    Ok(folders.iter().map(|folder| within(folder, folder)).collect::<Result<Vec<_>>>()?.concat())
}

/// The cases at or under `root`, named by their paths after `prefix`.
fn within(root: &Path, prefix: &Path) -> Result<Vec<Found>> {
    let mut found = Vec::new();
    let walk = WalkDir::new(root).follow_links(true).sort_by_file_name().into_iter();
    let mut walk = walk.filter_entry(|entry| entry.depth() == 0 || !is_hidden(entry.path()));
    while let Some(entry) = walk.next() {
        // A dangling link matters only if it is named like a source.
        let is_stray =
            |link: &Path| link.is_symlink() && !link.exists() && Language::of(link).is_none();
        if entry.as_ref().is_err_and(|error| error.path().is_some_and(is_stray)) {
            continue;
        }
        let path = entry.at(root)?.into_path();
        let files = if path.is_dir() {
            program_in(&path)?
        } else {
            Vec::from_iter(as_source(path.clone()))
        };
        if files.is_empty() {
            continue;
        }
        if path.is_dir() {
            walk.skip_current_dir();
        }
        let name =
            path.strip_prefix(prefix).ok().filter(|name| *name != Path::new("")).unwrap_or(&path);
        found.push(Found { name: name.display().to_string(), path, files });
    }
    Ok(found)
}

fn is_hidden(path: &Path) -> bool {
    path.file_name().is_some_and(|name| name.as_encoded_bytes().starts_with(b"."))
}

fn as_source(path: PathBuf) -> Option<(PathBuf, Language)> {
    Language::of(&path).filter(|_| !is_hidden(&path)).map(|language| (path, language))
}

/// The sources of a folder that has a `main` file, with that one first. Otherwise nothing.
fn program_in(folder: &Path) -> Result<Vec<(PathBuf, Language)>> {
    let mut files = Vec::new();
    for entry in folder.read_dir().at(folder)? {
        files.extend(as_source(entry.at(folder)?.path()));
    }
    files.sort_by_key(|(path, _)| (!is_main(path), path.clone()));
    match files.iter().filter(|(path, _)| is_main(path)).count() {
        0 => Ok(Vec::new()),
        1 => Ok(files),
        _ => Err(Error::Other(format!("{} has more than one `main` file", folder.display()))),
    }
}
