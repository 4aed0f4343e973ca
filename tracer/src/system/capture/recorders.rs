//! The captures that are under way, and which of them a hit belongs to.

use std::collections::{BTreeMap, BTreeSet};
use std::sync::{Condvar, Mutex, PoisonError};

use super::lock;
use super::mark::{Mark, ThreadKey};
use super::shield::shielded;
use super::unclaimed::UnclaimedHits;
use crate::event::{Event, Hit};
use crate::target::Threads;

/// Each is under its own mark, and so they are in the order in which they started.
type Recordings = BTreeMap<Mark, Recording>;

static RECORDINGS: Mutex<Recordings> = Mutex::new(BTreeMap::new());
static RECORDING_ENDED: Condvar = Condvar::new();

struct Recording {
    threads: Threads,
    starter: ThreadKey,
    /// What the starter's mark is to become again.
    mark_before: Mark,
    /// Its own mark, and those of the captures that were started within it. These stay when such a
    /// capture ends, as threads may still have its mark.
    marks: BTreeSet<Mark>,
    events: Vec<Event>,
    unclaimed: UnclaimedHits,
}

impl Recording {
    /// Whether the thread has started this capture, or was started within it.
    fn encloses(&self, thread: ThreadKey, mark: Mark) -> bool {
        self.starter == thread || self.marks.contains(&mark)
    }
}

/// Owns a recording, which ends when this is dropped.
pub(super) struct Recorder(Mark);

impl Recorder {
    pub fn start(threads: Threads) -> Self {
        let (starter, mark_before) = (ThreadKey::of_this_thread(), Mark::of_this_thread());
        shielded(|| {
            let must_wait = |recordings: &mut Recordings| {
                threads == Threads::All && is_anothers_turn(recordings, starter, mark_before)
            };
            let mut recordings = RECORDING_ENDED
                .wait_while(lock(&RECORDINGS), must_wait)
                .unwrap_or_else(PoisonError::into_inner);
            let mark = Mark::unused();
            for outer in recordings.values_mut().filter(|one| one.encloses(starter, mark_before)) {
                outer.marks.insert(mark);
            }
            let recording = Recording {
                threads,
                starter,
                mark_before,
                marks: BTreeSet::from([mark]),
                events: Vec::new(),
                unclaimed: UnclaimedHits::default(),
            };
            recordings.insert(mark, recording);
            mark.put_on_this_thread();
            Self(mark)
        })
    }

    pub fn finish(self) -> Vec<Event> {
        let mark = self.0;
        std::mem::forget(self);
        end(mark)
    }
}

impl Drop for Recorder {
    fn drop(&mut self) {
        shielded(|| drop(end(self.0)));
    }
}

/// Whether a capture of all threads is under way, and this thread is within none. One that is within
/// must not wait, as the capture around it is likely to be waiting for it.
fn is_anothers_turn(recordings: &Recordings, thread: ThreadKey, mark: Mark) -> bool {
    let mut of_all = recordings.values().filter(|one| one.threads == Threads::All).peekable();
    of_all.peek().is_some() && !of_all.any(|one| one.encloses(thread, mark))
}

fn end(mark: Mark) -> Vec<Event> {
    shielded(|| {
        let mut recordings = lock(&RECORDINGS);
        let ended = recordings.remove(&mark).expect("only its recorder ends a recording");
        let mut later = recordings.range_mut(mark..).map(|(_, recording)| recording);
        if let Some(next) = later.find(|one| one.starter == ended.starter) {
            // The thread still needs the later capture's mark, so restoring falls to that one.
            next.mark_before = ended.mark_before;
        } else if ended.starter == ThreadKey::of_this_thread() {
            // If another thread ends it, the starter keeps the mark, which only outer captures know.
            ended.mark_before.put_on_this_thread();
        }
        drop(recordings);
        RECORDING_ENDED.notify_all();
        if !ended.unclaimed.is_empty() {
            // Unlike a write to the stream, this macro's text is shown with the test that fails.
            eprintln!("usdt-trace: {}", ended.unclaimed);
        }
        ended.events
    })
}

/// Gives a hit of this thread to each capture that sees it. If there is none, all of them count it.
pub(super) fn record(mut hit: Hit<'_>) {
    let (thread, mark) = (ThreadKey::of_this_thread(), Mark::of_this_thread());
    let (mut recordings, mut event) = (lock(&RECORDINGS), None);
    for recording in recordings.values_mut() {
        if recording.threads == Threads::All || recording.encloses(thread, mark) {
            recording.events.push(event.get_or_insert_with(|| hit.event()).clone());
        }
    }
    if event.is_none() {
        for recording in recordings.values_mut() {
            recording.unclaimed.count(hit.provider(), hit.name());
        }
    }
}
