//! The name of a probe.

use std::fmt;
use std::str::FromStr;

/// A probe's name, written `provider:name`.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub(crate) struct ProbeName {
    pub provider: String,
    pub name: String,
}

impl FromStr for ProbeName {
    type Err = String;

    /// Takes only what is safe to write into a tracer's script.
    fn from_str(text: &str) -> Result<Self, String> {
        let is_plain = |part: &str| {
            let is_in_word = |c: char| c.is_ascii_alphanumeric() || c == '_';
            part.starts_with(is_in_word) && part.chars().all(|c| is_in_word(c) || c == '-')
        };
        match text.split_once(':') {
            Some((provider, name)) if is_plain(provider) && is_plain(name) => {
                Ok(Self { provider: provider.to_owned(), name: name.to_owned() })
            }
            _ => Err(format!(
                "`{text}` is not `provider:name` in ASCII letters, digits, `_` and `-`"
            )),
        }
    }
}

impl fmt::Display for ProbeName {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{}:{}", self.provider, self.name)
    }
}
