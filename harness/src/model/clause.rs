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

    /// Whether what it prints may depend on more than the program, such as a file or the time.
    pub fn looks_outside(&self) -> bool {
        const WORDS: [&str; 9] =
            ["system", "cat", "import", "include", "nsecs", "elapsed", "time", "strftime", "rand"];
        let (Self::Definition(text) | Self::End(text) | Self::Probes(_, text)) = self;
        text.split(|c: char| !c.is_alphanumeric() && c != '_').any(|word| WORDS.contains(&word))
    }

    /// Whether it may end the tracer before the program ends.
    pub fn exits(&self) -> bool {
        matches!(self, Self::Probes(_, body) if body.contains("exit("))
    }
}

/// Follows the braces of a clause line by line, to tell whether it goes on in the next.
#[derive(Default)]
pub(crate) struct Braces {
    depth: isize,
    is_in_string: bool,
}

impl Braces {
    pub fn read(&mut self, line: &str) {
        let mut chars = line.chars();
        while let Some(c) = chars.next() {
            match c {
                '\\' => drop(chars.next()),
                '"' => self.is_in_string = !self.is_in_string,
                '{' if !self.is_in_string => self.depth += 1,
                '}' if !self.is_in_string => self.depth -= 1,
                _ => {}
            }
        }
    }

    pub fn are_open(&self) -> bool {
        self.depth > 0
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
