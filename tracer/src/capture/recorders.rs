//! Which capture a thread belongs to.
//!
//! A new thread inherits nothing of Rust's, but it does inherit its timer slack: how many
//! nanoseconds late its timers may be. So each capture adds a few of its own, as a mark.

use std::collections::BTreeMap;
use std::sync::Mutex;
use std::sync::atomic::{AtomicU64, Ordering};

use super::lock;
use super::shield::shielded;
use crate::event::Event;
use crate::syscalls::own_tid;

/// Marks start just above the kernel's default slack. None is used twice, as a thread may outlive
/// its capture.
static NEXT_MARK: AtomicU64 = AtomicU64::new(50_001);
static RECORDINGS: Mutex<BTreeMap<u64, Recording>> = Mutex::new(BTreeMap::new());

struct Recording {
    /// A real-time thread has no slack, and is known by its id alone.
    tid: i32,
    /// The mark of a capture around this one, if that is what the thread had.
    previous: u64,
    events: Vec<Event>,
}

pub(super) struct Recorder {
    mark: u64,
    previous: u64,
}

fn slack() -> u64 {
    // SAFETY: this request takes no pointer.
    unsafe { libc::syscall(libc::SYS_prctl, libc::PR_GET_TIMERSLACK, 0, 0, 0, 0) as u64 }
}

fn set_slack(nanoseconds: u64) {
    // SAFETY: this request takes no pointer.
    unsafe { libc::prctl(libc::PR_SET_TIMERSLACK, nanoseconds, 0, 0, 0) };
}

impl Recorder {
    pub fn start() -> Self {
        let (mark, previous) = (NEXT_MARK.fetch_add(1, Ordering::Relaxed), slack());
        let recording = Recording { tid: own_tid(), previous, events: Vec::new() };
        shielded(|| lock(&RECORDINGS).insert(mark, recording));
        set_slack(mark);
        Self { mark, previous }
    }

    pub fn finish(self) -> Vec<Event> {
        self.take().map(|recording| recording.events).unwrap_or_default()
    }

    fn take(&self) -> Option<Recording> {
        shielded(|| lock(&RECORDINGS).remove(&self.mark))
    }
}

impl Drop for Recorder {
    fn drop(&mut self) {
        self.take();
        set_slack(self.previous);
    }
}

/// Gives the event that `read` makes to each capture that this thread is in.
pub(super) fn record(mut read: impl FnMut() -> Event) {
    let (mut mark, tid, mut event) = (slack(), own_tid(), None);
    // The search goes from the newest on, since a capture starts after the one around it.
    for (&own_mark, recording) in lock(&RECORDINGS).iter_mut().rev() {
        if own_mark == mark || recording.tid == tid {
            mark = recording.previous;
            recording.events.push(event.get_or_insert_with(&mut read).clone());
        }
    }
}
