//! Which probes to trace, and how to read their arguments.

use std::sync::Arc;

use usdt_notes::{Pattern, Site};

use crate::question::{Question, Typing};

#[derive(Clone, Debug)]
pub(crate) struct Options {
    /// If there are none, every probe is traced.
    pub patterns: Vec<Pattern>,
    pub skipped_providers: &'static [&'static str],
    pub typing: Typing,
    /// It narrows the probes further, and brings its own typing.
    pub question: Option<Arc<Question>>,
    /// The most bytes to read of a string or slice.
    pub limit: usize,
    /// Whether attaching to a process also takes the descendants that it already has.
    pub takes_children: bool,
}

impl Default for Options {
    fn default() -> Self {
        Self {
            patterns: Vec::new(),
            skipped_providers: &[],
            typing: Typing::default(),
            question: None,
            limit: 4096,
            takes_children: false,
        }
    }
}

impl Options {
    pub fn wants(&self, site: &Site<'_>) -> bool {
        let matches = |pattern: &Pattern| pattern.matches(site.provider, site.name);
        (self.patterns.is_empty() || self.patterns.iter().any(matches))
            && !self.skipped_providers.contains(&site.provider)
    }
}
