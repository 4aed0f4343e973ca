//! Probes in unit tests. The process traces itself: breakpoints raise SIGTRAP in the thread that
//! fires, and the handler reads the arguments.

mod handler;
mod recorders;
mod shield;

use std::sync::{Arc, LazyLock, Mutex, MutexGuard, PoisonError};

use crate::error::{During, Error, Result};
use crate::event::Event;
use crate::options::Options;
use crate::problem::Problem;
use crate::space::{AddressSpace, Images};
use crate::syscalls::own_tid;
use recorders::Recorder;
use shield::shielded;

/// Probes inside the allocator and the loader would be hit by the handler itself.
static OPTIONS: LazyLock<Options> = LazyLock::new(|| Options {
    limit: 64 << 20,
    skipped_providers: &usdt_notes::RUNTIME_PROVIDERS,
    ..Options::default()
});

#[derive(Default)]
struct Process {
    /// How many captures are under way.
    captures: usize,
    images: Images,
    space: Option<AddressSpace>,
}

static PROCESS: LazyLock<Mutex<Process>> = LazyLock::new(Mutex::default);

fn lock<T>(mutex: &Mutex<T>) -> MutexGuard<'_, T> {
    mutex.lock().unwrap_or_else(PoisonError::into_inner)
}

/// Runs `body`, and returns the probes that it fired, in order. That includes those of threads that
/// it starts, and none of any other thread, so tests can run side by side.
///
/// Semaphores belong to the whole process: while any capture runs, every thread's `enabled!` is
/// true. The probes of the C and C++ runtimes are left alone.
///
/// # Panics
/// If the process may not write to its own code; [`try_capture`] returns that as an error.
#[track_caller]
pub fn capture<T>(body: impl FnOnce() -> T) -> Vec<Event> {
    match try_capture(body) {
        Ok((_, events)) => events,
        Err(error) => panic!("{error}"),
    }
}

/// Like [`capture`], but also returns what `body` does.
pub fn try_capture<T>(body: impl FnOnce() -> T) -> Result<(T, Vec<Event>), Error> {
    let _armed = Armed::new()?;
    let recorder = Recorder::start();
    Ok((body(), recorder.finish()))
}

/// Keeps the probes armed.
struct Armed;

impl Armed {
    fn new() -> Result<Self> {
        let armed = shielded(|| {
            lock(&PROCESS).captures += 1;
            Self
        });
        handler::install().during("handle SIGTRAP")?;
        refresh().map(|()| armed)
    }
}

impl Drop for Armed {
    fn drop(&mut self) {
        shielded(|| {
            let mut process = lock(&PROCESS);
            process.captures -= 1;
            if process.captures == 0
                && let Some(mut space) = process.space.take()
            {
                let _ = space.restore();
            }
        });
    }
}

/// Arms whatever has been loaded since the last time.
fn refresh() -> Result<()> {
    const ACTION: &str = "write to this process's code through /proc";
    shielded(|| {
        let Process { captures: 1.., images, space } = &mut *lock(&PROCESS) else { return Ok(()) };
        let tid = own_tid();
        let space = match space {
            Some(space) => space,
            None => space.insert(AddressSpace::open(tid).during(ACTION)?),
        };
        let warn =
            &mut |problem: Problem| eprintln!("usdt-trace: {}", problem.to_string().escape_debug());
        let added = space.update(images.modules(tid, &OPTIONS, warn).during(ACTION)?);
        handler::publish(&space.probes, Arc::clone(&space.memory));
        added.iter().try_for_each(|module| space.arm(module, warn)).during(ACTION)
    })
}
