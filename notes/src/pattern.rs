//! Chooses probes by name.

use std::convert::Infallible;
use std::fmt;
use std::str::FromStr;

use wildmatch::WildMatch;

/// `provider:name`, where `*` stands for any text and `?` for one character. Without a colon it
/// matches either the provider or the name.
///
/// ```
/// let pattern = usdt_notes::Pattern::new("http:req*");
/// assert!(pattern.matches("http", "request") && !pattern.matches("db", "request"));
/// assert!(usdt_notes::Pattern::new("db").matches("db", "request"));
/// ```
#[derive(Clone, Debug)]
pub struct Pattern {
    glob: WildMatch,
    is_whole: bool,
}

impl Pattern {
    /// Any text is a pattern.
    pub fn new(text: &str) -> Self {
        Self { glob: WildMatch::new(text), is_whole: text.contains(':') }
    }

    /// Whether it chooses this probe.
    pub fn matches(&self, provider: &str, name: &str) -> bool {
        if self.is_whole {
            self.glob.matches(&format!("{provider}:{name}"))
        } else {
            self.glob.matches(provider) || self.glob.matches(name)
        }
    }
}

impl FromStr for Pattern {
    type Err = Infallible;

    fn from_str(text: &str) -> Result<Self, Infallible> {
        Ok(Self::new(text))
    }
}

impl fmt::Display for Pattern {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.glob.fmt(f)
    }
}
