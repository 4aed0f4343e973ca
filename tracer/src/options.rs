//! Which probes to trace, and how to read their arguments.

use usdt_notes::{Pattern, Site};

#[derive(Clone, Debug)]
pub(crate) struct Options {
    /// If there are none, every probe is traced.
    pub patterns: Vec<Pattern>,
    pub skipped_providers: &'static [&'static str],
    /// The slots to read as C strings, whatever the file says of them.
    pub strings: Vec<usize>,
    /// The most bytes to read of a string or slice.
    pub limit: usize,
}

impl Default for Options {
    fn default() -> Self {
        Self { patterns: Vec::new(), skipped_providers: &[], strings: Vec::new(), limit: 4096 }
    }
}

impl Options {
    pub fn wants(&self, site: &Site<'_>) -> bool {
        let matches = |pattern: &Pattern| pattern.matches(site.provider, site.name);
        (self.patterns.is_empty() || self.patterns.iter().any(matches))
            && !self.skipped_providers.contains(&site.provider)
    }
}
