//! The closing lines of a run.

use std::collections::BTreeMap;
use std::fmt;

use crate::base::text::printable_line;
use crate::model::{Outcome, Verdict};

/// The totals of a run, with the reasons for its skips and expected failures.
#[derive(Debug, Default)]
pub struct Summary {
    passed: usize,
    failed: usize,
    cached: usize,
    expected: BTreeMap<String, usize>,
    skipped: BTreeMap<String, usize>,
}

impl Summary {
    /// Counts them.
    pub fn of(outcomes: &[Outcome]) -> Self {
        let mut summary = Self::default();
        outcomes.iter().for_each(|outcome| summary.add(outcome));
        summary
    }

    fn add(&mut self, outcome: &Outcome) {
        self.cached += usize::from(outcome.cached == Some(true));
        let reason = outcome.reason.clone().unwrap_or_default();
        match outcome.verdict {
            Verdict::Pass => self.passed += 1,
            Verdict::Fail | Verdict::Xpass => self.failed += 1,
            Verdict::Xfail => *self.expected.entry(reason).or_default() += 1,
            Verdict::Skip => *self.skipped.entry(reason).or_default() += 1,
        }
    }

    /// Whether any cell fails the run.
    pub fn has_failure(&self) -> bool {
        self.failed > 0
    }

    /// Whether every cell was skipped.
    pub fn ran_nothing(&self) -> bool {
        self.passed + self.failed == 0 && self.expected.is_empty()
    }
}

impl fmt::Display for Summary {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        for (verdict, reasons) in [("xfail", &self.expected), ("skip", &self.skipped)] {
            for (reason, count) in reasons {
                writeln!(f, "{count:>5} {verdict}: {}", printable_line(reason))?;
            }
        }
        let [expected, skipped] =
            [&self.expected, &self.skipped].map(|reasons| reasons.values().sum::<usize>());
        write!(
            f,
            "{} passed, {} failed, {skipped} skipped, {expected} failed as expected",
            self.passed, self.failed
        )?;
        if self.cached > 0 { write!(f, "; {} from the cache", self.cached) } else { Ok(()) }
    }
}
