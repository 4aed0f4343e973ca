//! Shows on standard error how far a run has got.

use std::io::Write;
use std::time::{Duration, Instant};

use indicatif::{ProgressBar, ProgressStyle};

use crate::run::Progress;

/// A log gets a line at most this often.
const LOG_INTERVAL: Duration = Duration::from_secs(10);

/// A bar on a terminal, and an occasional line elsewhere.
#[derive(Debug)]
pub struct Meter {
    bar: ProgressBar,
    cells: usize,
    built: usize,
    judged: usize,
    last_line: Instant,
}

impl Meter {
    /// Starts showing a run of this many cells.
    pub fn start(cells: usize) -> Self {
        let style = ProgressStyle::with_template("{elapsed:>4} {wide_bar} {msg}")
            .expect("the template is valid");
        let bar = ProgressBar::new(2 * cells as u64).with_style(style);
        if bar.is_hidden() {
            let _ = writeln!(std::io::stderr(), "cells to run: {cells}");
        } else {
            bar.enable_steady_tick(Duration::from_secs(1));
        }
        Self { bar, cells, built: 0, judged: 0, last_line: Instant::now() }
    }

    /// Takes note of the counts in `progress`.
    pub fn advance(&mut self, progress: &Progress) {
        match progress {
            Progress::Built(count) => self.built += count,
            Progress::Judged(count) => self.judged += count,
            Progress::Outcome(..) => return,
        }
        let state =
            format!("{} built and {} judged of {} cells", self.built, self.judged, self.cells);
        if self.bar.is_hidden() && self.last_line.elapsed() >= LOG_INTERVAL {
            self.last_line = Instant::now();
            let _ = writeln!(std::io::stderr(), "[{:>4}s] {state}", self.bar.elapsed().as_secs());
        }
        self.bar.set_position((self.built + self.judged) as u64);
        self.bar.set_message(state);
    }

    /// Runs `print` with the bar out of its way.
    pub fn suspend<T>(&self, print: impl FnOnce() -> T) -> T {
        self.bar.suspend(print)
    }
}

impl Drop for Meter {
    fn drop(&mut self) {
        self.bar.finish_and_clear();
    }
}
