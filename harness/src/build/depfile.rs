//! The files that a build has read, from the lists that compilers and linkers write for `make`.

use std::collections::BTreeSet;
use std::path::{Path, PathBuf};

/// The files outside the scratch folder that a build has read.
#[derive(Default)]
pub(super) struct FilesRead {
    pub by_compilers: BTreeSet<PathBuf>,
    pub by_linkers: BTreeSet<PathBuf>,
}

/// What the `.deps` lists in `folder` name, or `None` if one has something that cannot be watched.
pub(super) fn files_read(folder: &Path, scratch: &Path) -> Option<FilesRead> {
    let mut read = FilesRead::default();
    for list in folder.read_dir().ok()?.flatten().map(|entry| entry.path()) {
        if list.extension().is_none_or(|extension| extension != EXTENSION) {
            continue;
        }
        let is_link = list.to_str()?.ends_with(LINK_ENDING);
        let files = if is_link { &mut read.by_linkers } else { &mut read.by_compilers };
        let text = std::fs::read_to_string(list).ok()?;
        let mut variables = text.lines().filter_map(|line| line.strip_prefix("# env-dep:"));
        if !variables.all(|variable| variable.starts_with("OUT_DIR=")) {
            return None;
        }
        for path in prerequisites(&text) {
            let is_ours =
                path.starts_with(scratch) || path.is_relative() && !path.starts_with("..");
            if !is_ours {
                // An absolute path keeps its links, any of which may come to point elsewhere.
                let path =
                    if path.is_relative() { folder.join(path).canonicalize().ok()? } else { path };
                files.insert(Some(path).filter(|path| path.is_file())?);
            }
        }
    }
    Some(read)
}

pub(super) const LINK_ENDING: &str = ".link.deps";
pub(super) const EXTENSION: &str = "deps";

/// The prerequisites of the first rule. GNU's linkers write one a line, and escape nothing.
fn prerequisites(text: &str) -> Vec<PathBuf> {
    let (mut paths, after_target) = (Vec::new(), text.split_once(": ").unwrap_or_default().1);
    for line in after_target.lines() {
        let words = line.strip_suffix('\\').unwrap_or(line).trim();
        if Path::new(words).is_absolute() && Path::new(words).exists() {
            paths.push(words.into());
        } else {
            let words = words.replace("\\ ", "\0").replace("\\#", "#").replace("$$", "$");
            paths.extend(words.split_whitespace().map(|word| word.replace('\0', " ").into()));
        }
        if !line.ends_with('\\') {
            break;
        }
    }
    paths
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn escapes_and_continued_lines_are_read_and_later_rules_are_not() {
        let paths = prerequisites("a.o: /x\\ y/a.c b$$.h \\\n /c\\#.h\n\n/c.h:\n");
        assert_eq!(paths, ["/x y/a.c", "b$.h", "/c#.h"].map(PathBuf::from));
    }
}
