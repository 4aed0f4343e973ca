//! Hits that no capture saw. They are often why a test misses an event, so they are reported.

use std::collections::BTreeMap;
use std::fmt;

/// Hits of any further probe count only towards the total, which bounds the memory and the note.
const MOST_NAMED: usize = 16;

#[derive(Default)]
pub(super) struct UnclaimedHits {
    total: u64,
    by_probe: BTreeMap<String, u64>,
}

impl UnclaimedHits {
    pub fn count(&mut self, provider: &str, name: &str) {
        self.total += 1;
        let probe = format!("{provider}:{name}");
        if self.by_probe.len() < MOST_NAMED || self.by_probe.contains_key(&probe) {
            *self.by_probe.entry(probe).or_default() += 1;
        }
    }

    pub fn is_empty(&self) -> bool {
        self.total == 0
    }
}

impl fmt::Display for UnclaimedHits {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let hits = if self.total == 1 { "hit" } else { "hits" };
        writeln!(f, "this capture left out {} {hits} from threads in no capture:", self.total)?;
        for (probe, count) in &self.by_probe {
            writeln!(f, "  {count} of {}", probe.escape_debug())?;
        }
        let unnamed = self.total - self.by_probe.values().sum::<u64>();
        if unnamed > 0 {
            writeln!(f, "  {unnamed} of other probes")?;
        }
        f.write_str(
            "Those may be other tests, or a pool or runtime that was started earlier. \
             `Capture::process()` sees every thread.",
        )
    }
}
