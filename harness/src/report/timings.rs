//! Where the time of a run went.

use std::fmt::Write;
use std::time::Duration;

use crate::base::text::printable_line;
use crate::model::{Outcome, Times};

const SLOWEST: usize = 10;

fn stages(times: &Times) -> [(&'static str, Duration); 6] {
    let &Times { tools, build, note, run, trace, blame } = times;
    [
        ("find tools", tools),
        ("build", build),
        ("read notes", note),
        ("run untraced", run),
        ("trace", trace),
        ("blame", blame),
    ]
}

/// The time in each stage, summed over all workers, and the slowest cells. A cell counts for its
/// share of a batch.
pub fn timings(outcomes: &[Outcome], wall: Duration) -> String {
    let mut text = format!("{:>9.2}s  in all; by stage, over all workers:\n", wall.as_secs_f64());
    for (index, (name, _)) in stages(&Times::default()).into_iter().enumerate() {
        let sum: Duration = outcomes.iter().map(|outcome| stages(&outcome.times)[index].1).sum();
        let _ = writeln!(text, "{:>9.2}s  {name}", sum.as_secs_f64());
    }
    // Whichever cell comes first waits for the tools, which says nothing of it.
    let own = |outcome: &Outcome| stages(&outcome.times).into_iter().skip(1);
    let total = |outcome: &Outcome| own(outcome).map(|(_, time)| time).sum::<Duration>();
    let mut slowest: Vec<_> = outcomes.iter().filter(|outcome| !total(outcome).is_zero()).collect();
    slowest.sort_by_key(|outcome| std::cmp::Reverse(total(outcome)));
    text += if slowest.is_empty() { "no cell had to run" } else { "the slowest cells:" };
    for outcome in slowest.into_iter().take(SLOWEST) {
        let (stage, _) = own(outcome).max_by_key(|(_, time)| *time).unwrap_or_default();
        let (seconds, title) = (total(outcome).as_secs_f64(), outcome.title());
        let _ = write!(text, "\n{seconds:>9.2}s  {} (mostly {stage})", printable_line(&title));
    }
    text
}
