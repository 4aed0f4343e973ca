//! Looks through a source or a header for what a build depends on that no tool lists.

use std::path::Path;
use std::sync::LazyLock;

use regex::bytes::Regex;

/// What a source or a header has in it besides code.
#[derive(Default)]
pub(super) struct Scan {
    /// The names in `__has_include`, which are in no list if they were not found.
    pub tested_headers: Vec<String>,
    /// Whether the assembler reads a file for it, or the result depends on the time or a macro's file.
    pub has_unlisted_input: bool,
}

impl Scan {
    pub fn of(path: &Path) -> Self {
        static TESTED: LazyLock<Regex> = LazyLock::new(|| {
            Regex::new(r#"(?-u)__has_(?:include|include_next|embed)\s*\(\s*[<"]([^>"]+)"#)
                .expect("it is valid")
        });
        static UNLISTED: LazyLock<Regex> = LazyLock::new(|| {
            Regex::new(r"(?-u)\.incbin|\.include\b|__DATE__|__TIME(?:STAMP)?__|__has_(?:include|include_next|embed)\s*\(\s*\w")
                .expect("it is valid")
        });
        let Ok(text) = std::fs::read(path) else {
            return Self { has_unlisted_input: true, ..Self::default() };
        };
        let names =
            TESTED.captures_iter(&text).map(|found| String::from_utf8_lossy(&found[1]).into());
        Self {
            tested_headers: names.collect(),
            has_unlisted_input: !is_the_systems(path) && UNLISTED.is_match(&text),
        }
    }
}

/// Whether it is one of the headers or libraries that come with compilers.
pub(super) fn is_the_systems(path: &Path) -> bool {
    let is_conda = path.iter().any(|part| part.to_string_lossy().ends_with("-conda-linux-gnu"));
    is_conda
        || ["/usr/include", "/usr/lib"].iter().any(|folder| path.starts_with(folder))
        || path.starts_with("/usr")
            && path.iter().nth(2).is_some_and(|part| part.to_string_lossy().ends_with("-linux-gnu"))
}
