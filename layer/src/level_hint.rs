//! The log's most verbose level, which refuses most sites faster than its filter can.

use std::sync::atomic::{AtomicU8, Ordering};

use tracing_core::{Level, LevelFilter};

pub(crate) struct LevelHint(AtomicU8);

impl LevelHint {
    /// A hint that allows every level.
    pub(crate) fn new() -> Self {
        Self(AtomicU8::new(verbosity(&Level::TRACE)))
    }

    pub(crate) fn set(&self, hint: Option<LevelFilter>) {
        let level = hint.unwrap_or(LevelFilter::TRACE).into_level();
        self.0.store(level.as_ref().map_or(0, verbosity), Ordering::Relaxed);
    }

    #[inline]
    pub(crate) fn allows(&self, level: &Level) -> bool {
        verbosity(level) <= self.0.load(Ordering::Relaxed)
    }
}

#[inline]
fn verbosity(level: &Level) -> u8 {
    match *level {
        Level::ERROR => 1,
        Level::WARN => 2,
        Level::INFO => 3,
        Level::DEBUG => 4,
        Level::TRACE => 5,
    }
}
