//! Keeps other people's text from being taken for commands.

use std::borrow::Cow;
use std::collections::HashSet;
use std::hash::Hash;

/// `text` as one word of a POSIX shell command.
pub fn shell_word(text: &str) -> Cow<'_, str> {
    let is_plain = |c: char| c.is_ascii_alphanumeric() || "_-+=.,/@:".contains(c);
    if !text.is_empty() && text.chars().all(is_plain) {
        text.into()
    } else {
        format!("'{}'", text.replace('\'', r"'\''")).into()
    }
}

/// A command that a shell would split back into `words`.
pub fn shell_line(words: impl IntoIterator<Item = impl AsRef<std::ffi::OsStr>>) -> String {
    let words =
        words.into_iter().map(|word| shell_word(&word.as_ref().to_string_lossy()).into_owned());
    words.collect::<Vec<_>>().join(" ")
}

/// Whether a terminal might obey `c`, or reorder the text around it.
pub fn is_unprintable(c: char) -> bool {
    c.is_control() || matches!(c, '\u{202a}'..='\u{202e}' | '\u{2066}'..='\u{2069}')
}

/// `text` with every control character escaped, for one line of a terminal.
pub fn printable_line(text: &str) -> Cow<'_, str> {
    escape_unless(text, |_| false)
}

/// `text` with control characters other than newline and tab escaped, for a terminal.
pub fn printable(text: &str) -> Cow<'_, str> {
    escape_unless(text, |c| matches!(c, '\n' | '\t'))
}

fn escape_unless(text: &str, is_kept: fn(char) -> bool) -> Cow<'_, str> {
    // Without an early exit, this is vectorised.
    if text.bytes().fold(true, |is_plain, byte| is_plain & (b' '..=b'~').contains(&byte)) {
        return text.into();
    }
    let mut escaped = String::with_capacity(text.len());
    for c in text.chars() {
        if is_unprintable(c) && !is_kept(c) {
            escaped.extend(c.escape_default());
        } else {
            escaped.push(c);
        }
    }
    escaped.into()
}

/// The start and end of a tool's output, where the cause of a failure usually is.
pub(crate) fn abridged(text: &str) -> String {
    const KEPT_AT_EACH_END: usize = 20;
    const WIDTH: usize = 400;
    let mut lines: Vec<String> =
        text.trim_end().lines().map(|l| l.chars().take(WIDTH).collect()).collect();
    if lines.len() > 2 * KEPT_AT_EACH_END + 1 {
        let middle = KEPT_AT_EACH_END..lines.len() - KEPT_AT_EACH_END;
        lines.splice(middle.clone(), [format!("[{} lines left out]", middle.len())]);
    }
    lines.join("\n")
}

/// The complaint about a name that is none of `known`.
pub(crate) fn unknown<'a>(
    what: &str,
    name: &str,
    known: impl IntoIterator<Item = &'a str>,
) -> String {
    const SIMILAR_ENOUGH: f64 = 0.8;
    let known: Vec<&str> = known.into_iter().collect();
    let closest = known
        .iter()
        .map(|candidate| (strsim::jaro_winkler(name, candidate), candidate))
        .max_by(|a, b| a.0.total_cmp(&b.0));
    match closest {
        Some((similarity, closest)) if similarity > SIMILAR_ENOUGH => {
            format!("unknown {what} `{name}`; did you mean `{closest}`?")
        }
        Some(_) => format!("unknown {what} `{name}`; there are: {}", known.join(", ")),
        None => format!("unknown {what} `{name}`; there are none"),
    }
}

/// Each value once, in the order in which they first come.
pub(crate) fn distinct<T: Clone + Eq + Hash>(values: impl IntoIterator<Item = T>) -> Vec<T> {
    let mut seen = HashSet::new();
    values.into_iter().filter(|value| seen.insert(value.clone())).collect()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_shell_gives_back_every_word() {
        let words = ["", "a b", "it's", "$(false)", "`false`", "\"", "\\", "*", "é\n;", "~"];
        let script = format!("printf '%s|' {}", shell_line(words));
        let printed = duct::cmd!("sh", "-c", script).read().unwrap();
        assert_eq!(printed, words.join("|") + "|");
    }

    #[test]
    fn control_characters_are_escaped() {
        assert_eq!(printable("é\x1b[2J\r\n"), "é\\u{1b}[2J\\r\n");
        assert_eq!(printable_line("a\n\u{202e}"), "a\\n\\u{202e}");
    }
}
