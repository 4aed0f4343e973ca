//! Shows on standard error how far a run has got.

use std::io::Write;
use std::time::{Duration, Instant};

use indicatif::{ProgressBar, ProgressStyle, WeakProgressBar};

use crate::base::activity::longest_wait;
use crate::base::text::printable_line;
use crate::run::Progress;

/// A log gets a line at most this often, and a wait that lasts this long is named.
const LOG_INTERVAL: Duration = Duration::from_secs(10);

/// A bar on a terminal, and an occasional line elsewhere. Both name what a run is stuck on.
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
        let watched = bar.downgrade();
        std::thread::spawn(move || name_long_waits(&watched));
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

/// This returns once the meter is gone.
fn name_long_waits(bar: &WeakProgressBar) {
    let mut last_line: Option<Instant> = None;
    loop {
        std::thread::sleep(Duration::from_secs(1));
        let Some(bar) = bar.upgrade() else { return };
        let Some((what, time)) = longest_wait().filter(|(_, time)| *time >= LOG_INTERVAL) else {
            continue;
        };
        let text = format!("waiting for {} ({} s so far)", printable_line(&what), time.as_secs());
        if !bar.is_hidden() {
            bar.set_message(text);
        } else if last_line.is_none_or(|last| last.elapsed() >= LOG_INTERVAL) {
            last_line = Some(Instant::now());
            let _ = writeln!(std::io::stderr(), "[{:>4}s] {text}", bar.elapsed().as_secs());
        }
    }
}

impl Drop for Meter {
    fn drop(&mut self) {
        self.bar.finish_and_clear();
    }
}
