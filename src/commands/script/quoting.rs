//! Keeps a file's text from being taken for bpftrace's own.

use std::collections::HashSet;
use std::path::Path;
use std::sync::LazyLock;

use anyhow::{Result, bail};
use regex::Regex;
use usdt_harness::text::is_unprintable;

use crate::output::remark;

/// What bpftrace expands or drops, even between quotes.
const UNQUOTABLE: [char; 4] = ['*', '[', ']', '\\'];

fn quoted(text: &str) -> Option<String> {
    let is_fit = |c: char| !is_unprintable(c) && !UNQUOTABLE.contains(&c);
    (!text.is_empty() && text.chars().all(is_fit))
        .then(|| format!("\"{}\"", text.replace('"', "\\\"")))
}

/// The path as a part of an attach point.
pub fn path(path: &Path) -> Result<String> {
    let Some(text) = path.to_str().and_then(quoted) else {
        bail!(
            "bpftrace cannot name a path with control characters or any of * [ ] \\; use a link to it"
        );
    };
    if text.contains(':') {
        remark(
            "warning: bpftrace 0.17 cannot name a path with a colon; for that version, use a link",
        );
    }
    Ok(text)
}

/// A provider or a probe's name as a part of an attach point, if it can be one.
pub fn name(text: &str) -> Option<String> {
    quoted(text).filter(|_| !text.contains(':'))
}

/// Text for a `printf` format or a comment. All but letters and plain punctuation shows as `<xx>`.
pub fn label(text: &str) -> String {
    let show = |c: char| match c.is_alphanumeric() || "_-. ".contains(c) {
        true => c.to_string(),
        false => format!("<{:x}>", u32::from(c)),
    };
    text.chars().map(show).collect()
}

/// A sentence of ours, which may quote an operand, for a comment.
pub fn comment(text: &str) -> String {
    text.replace(is_unprintable, "?")
}

/// A name for a map.
pub fn identifier(text: &str) -> String {
    let name = text.replace(|c: char| !c.is_ascii_alphanumeric(), "_");
    if name.starts_with(|c: char| c.is_ascii_alphabetic()) { name } else { format!("p{name}") }
}

/// The variables that `code` reads before it sets them, in order. Strings and comments do not count.
pub fn free_variables(code: &str) -> Vec<String> {
    static TOKEN: LazyLock<Regex> = LazyLock::new(|| {
        let skipped = r#""(?:\\.|[^"\\])*"|//.*|(?s:/\*.*?\*/)"#;
        let variable = r"(?<declared>\b(?:let\s+|for\s*\(?\s*))?\$(?<name>[A-Za-z_]\w*)(?:\s*(?:==|(?<set>=)))?";
        Regex::new(&format!("{skipped}|{variable}")).expect("it is valid")
    });
    let mut seen = HashSet::new();
    let free = TOKEN.captures_iter(code).filter_map(|token| {
        let name = token.name("name")?.as_str();
        let is_set = token.name("declared").or(token.name("set")).is_some();
        (seen.insert(name) && !is_set).then(|| name.to_owned())
    });
    free.collect()
}
