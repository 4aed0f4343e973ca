//! What this process is waiting for, so that a run that makes no progress can say so.

use std::collections::BTreeMap;
use std::sync::Mutex;
use std::sync::atomic::{AtomicUsize, Ordering};
use std::time::{Duration, Instant};

use super::sync::lock;

static WAITS: Mutex<BTreeMap<usize, (String, Instant)>> = Mutex::new(BTreeMap::new());

/// One wait, which lasts until this is dropped.
pub(crate) struct Waiting(usize);

impl Waiting {
    /// `what` completes "waiting for ...".
    pub fn begin(what: String) -> Self {
        static NEXT: AtomicUsize = AtomicUsize::new(0);
        let waiting = Self(NEXT.fetch_add(1, Ordering::Relaxed));
        waiting.now_for(what);
        waiting
    }

    pub fn now_for(&self, what: String) {
        lock(&WAITS).insert(self.0, (what, Instant::now()));
    }
}

impl Drop for Waiting {
    fn drop(&mut self) {
        lock(&WAITS).remove(&self.0);
    }
}

/// The wait that has lasted longest, and for how long.
pub(crate) fn longest_wait() -> Option<(String, Duration)> {
    let oldest = lock(&WAITS).values().min_by_key(|(_, since)| *since).cloned();
    oldest.map(|(what, since)| (what, since.elapsed()))
}
