//! Cuts a note's argument string into arguments.

/// The arguments of `spec`, as text. White space separates them, except inside brackets
/// (`[sp, 12]`) and after Intel's keywords (`DWORD PTR g[rip]`).
pub(crate) fn split(spec: &str) -> impl Iterator<Item = &str> {
    let mut rest = spec;
    std::iter::from_fn(move || {
        rest = rest.trim_ascii_start();
        let (argument, tail) = rest.split_at(argument_length(rest));
        rest = tail;
        (!argument.is_empty()).then_some(argument)
    })
}

fn argument_length(text: &str) -> usize {
    let mut depth = 0_usize;
    for (at, byte) in text.bytes().enumerate() {
        match byte {
            b'[' | b'(' => depth += 1,
            b']' | b')' => depth = depth.saturating_sub(1),
            _ if byte.is_ascii_whitespace() && depth == 0 && !is_inside_operand(text, at) => {
                return at;
            }
            _ => {}
        }
    }
    text.len()
}

/// Whether the space at `at` is inside an Intel operand.
fn is_inside_operand(text: &str, at: usize) -> bool {
    let (before, after) = (&text[..at], &text[at + 1..]);
    let last_word = before.rsplit([' ', '@']).next().unwrap_or_default();
    ["PTR ", "ptr "].iter().any(|keyword| after.starts_with(keyword))
        || ["PTR", "ptr", "OFFSET", "offset"].contains(&last_word)
}
