//! Chooses probes by name.

use std::convert::Infallible;
use std::fmt;
use std::str::FromStr;

use wildmatch::WildMatch;

/// `provider:name`, where `*` stands for any text and `?` for one character. Without a colon it
/// matches either the provider or the name. As in DTrace, `-` may stand for `__`.
///
/// ```
/// let pattern = usdt_notes::Pattern::new("http:req*");
/// assert!(pattern.matches("http", "request") && !pattern.matches("db", "request"));
/// assert!(usdt_notes::Pattern::new("db").matches("db", "request"));
/// assert!(usdt_notes::Pattern::new("query-start").matches("db", "query__start"));
/// ```
#[derive(Clone, Debug)]
pub struct Pattern {
    glob: WildMatch,
    /// The same with `__` for each `-`, if it has any.
    respelt: Option<WildMatch>,
    is_whole: bool,
}

impl Pattern {
    /// Any text is a pattern.
    pub fn new(text: &str) -> Self {
        let respelt = text.contains('-').then(|| WildMatch::new(&text.replace('-', "__")));
        Self { glob: WildMatch::new(text), respelt, is_whole: text.contains(':') }
    }

    /// Whether it chooses this probe.
    pub fn matches(&self, provider: &str, name: &str) -> bool {
        let matches = |text: &str| {
            self.glob.matches(text)
                || self.respelt.as_ref().is_some_and(|glob| glob.matches(&text.replace('-', "__")))
        };
        if self.is_whole {
            matches(&format!("{provider}:{name}"))
        } else {
            matches(provider) || matches(name)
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
