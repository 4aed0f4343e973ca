//! Blocks of a script, as lists of lines.

pub fn indented(lines: Vec<String>) -> impl Iterator<Item = String> {
    lines.into_iter().map(|line| format!("\t{line}"))
}

pub fn only_if(condition: Option<String>, lines: Vec<String>) -> Vec<String> {
    let Some(condition) = condition else { return lines };
    [format!("if ({condition}) {{")]
        .into_iter()
        .chain(indented(lines))
        .chain(["}".to_owned()])
        .collect()
}
