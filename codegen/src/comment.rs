//! Writes a provider's comments as documentation, in which they stay text.

/// One line with single spaces, and no character that could end it or reorder it.
fn plain(line: &str) -> String {
    let is_blank = |c: char| {
        c.is_whitespace()
            || c.is_control()
            || matches!(c, '\u{202a}'..='\u{202e}' | '\u{2066}'..='\u{2069}')
    };
    line.split(is_blank).filter(|word| !word.is_empty()).collect::<Vec<_>>().join(" ")
}

/// A block comment. Each line starts with ` *`, so a backslash that joins two cannot form `*/`.
pub(crate) fn c_comment(lines: &[String]) -> String {
    let mut comment = String::with_capacity(lines.iter().map(|line| line.len() + 12).sum());
    comment += "/**\n";
    for line in lines {
        comment += " *";
        let mut previous = ' ';
        for (index, c) in plain(line).chars().enumerate() {
            // A space breaks up whatever would be a comment mark or a trigraph.
            if index == 0 || matches!((previous, c), ('*', '/') | ('/', '*') | ('?', '?')) {
                comment.push(' ');
            }
            comment.push(c);
            previous = c;
        }
        comment += "\n";
    }
    if lines.is_empty() { String::new() } else { comment + " */\n" }
}

/// Doc comments with Markdown escaped: a code block would be run as a test.
pub(crate) fn rust_comment(lines: &[String], indent: &str) -> String {
    let escape = |c: char| "\\`~<>[*#|".contains(c).then_some('\\').into_iter().chain([c]);
    let line = |line: &String| {
        let text: String = plain(line).chars().flat_map(escape).collect();
        format!("{indent}///{}{text}\n", if text.is_empty() { "" } else { " " })
    };
    lines.iter().map(line).collect()
}
