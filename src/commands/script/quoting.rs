//! Keeps a file's text from being taken for bpftrace's own.

use std::path::Path;

use anyhow::{Result, bail};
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
