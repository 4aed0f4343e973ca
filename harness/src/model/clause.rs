//! The bpftrace code that a case's author writes.

use super::probe::ProbeName;

/// One piece of a bpftrace script.
#[derive(Clone, Debug, PartialEq, Eq)]
pub(crate) enum Clause {
    /// A `struct` or the like, which must come before every probe.
    Definition(String),
    /// An `END` block.
    End(String),
    /// The predicate and action for some of the case's probes. The harness fills in their file.
    Probes(Vec<ProbeName>, String),
}

impl Clause {
    pub fn parse(text: &str) -> Result<Self, String> {
        let (head, body) = text.split_at(text.find(['{', '/']).unwrap_or(text.len()));
        match head.split_whitespace().next() {
            Some("struct" | "union" | "enum") => Ok(Self::Definition(text.to_owned())),
            Some("END") => Ok(Self::End(text.to_owned())),
            _ => {
                let probes = head
                    .split(',')
                    .map(attach_point)
                    .collect::<Option<_>>()
                    .filter(|_| !body.is_empty());
                probes.map(|probes| Self::Probes(probes, body.to_owned())).ok_or_else(|| {
                    "write `usdt:PROVIDER:NAME { ... }` with no path, `END { ... }` or a struct"
                        .to_owned()
                })
            }
        }
    }

    /// Whether it may end the tracer before the program ends.
    pub fn exits(&self) -> bool {
        matches!(self, Self::Probes(_, body) if body.contains("exit("))
    }

    /// Whether `text` has a block left open, and so goes on in the next `bpftrace:` line.
    pub fn is_unfinished(text: &str) -> bool {
        let (mut depth, mut in_string, mut chars) = (0_isize, false, text.chars());
        while let Some(c) = chars.next() {
            match c {
                '\\' => drop(chars.next()),
                '"' => in_string = !in_string,
                '{' if !in_string => depth += 1,
                '}' if !in_string => depth -= 1,
                _ => {}
            }
        }
        depth > 0
    }
}

fn attach_point(text: &str) -> Option<ProbeName> {
    match text.trim().split(':').collect::<Vec<_>>()[..] {
        [provider, name] | ["usdt", provider, name] | ["usdt", "" | "*", provider, name] => {
            format!("{provider}:{name}").parse().ok()
        }
        _ => None,
    }
}
