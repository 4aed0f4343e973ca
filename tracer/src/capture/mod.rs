//! Probes in unit tests. The process traces itself: breakpoints raise SIGTRAP in the thread that
//! fires, and the handler reads the arguments.

mod handler;
mod memory;
mod recorders;
mod shield;

use std::io;
use std::sync::{LazyLock, Mutex, MutexGuard, PoisonError};

use crate::error::{During, Error, Result};
use crate::event::Event;
use crate::images::Images;
use crate::ledger::{Ledger, Leftover};
use crate::loader_list::LoaderList;
use crate::maps::Maps;
use crate::options::Options;
use crate::problem::Problem;
use memory::{OWN_FOLDER, OwnMemory};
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
    armed: Option<ArmedMemory>,
}

struct ArmedMemory {
    memory: OwnMemory,
    ledger: Ledger,
    loader: LoaderList,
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
/// If the process may not write to its own code, or cannot restore it; [`try_capture`] returns that as an error.
#[track_caller]
pub fn capture<T>(body: impl FnOnce() -> T) -> Vec<Event> {
    match try_capture(body) {
        Ok((_, events)) => events,
        Err(error) => panic!("{error}"),
    }
}

/// Like [`capture`], but also returns what `body` does.
pub fn try_capture<T>(body: impl FnOnce() -> T) -> Result<(T, Vec<Event>), Error> {
    let armed = Armed::new()?;
    let recorder = Recorder::start();
    let outcome = (body(), recorder.finish());
    armed.finish().map(|()| outcome)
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
        let everything = |loader: &mut LoaderList, memory: &mut OwnMemory| {
            loader.everything(OWN_FOLDER.into(), memory).map(Some)
        };
        arm(everything).map(|()| armed)
    }

    fn finish(self) -> Result<()> {
        std::mem::forget(self);
        disarm()
    }
}

impl Drop for Armed {
    fn drop(&mut self) {
        if let Err(error) = disarm() {
            eprintln!("usdt-trace: {error}");
        }
    }
}

/// Restores the code when the last capture ends. What is left stays in the ledger for the next.
fn disarm() -> Result<()> {
    shielded(|| {
        let process = &mut *lock(&PROCESS);
        process.captures -= 1;
        let (0, Some(armed)) = (process.captures, &mut process.armed) else { return Ok(()) };
        let restored = armed.ledger.restore(&mut armed.memory);
        restored
            .map_err(|(Leftover::Semaphore(error) | Leftover::Breakpoint(error))| error)
            .during("restore this process's code")?;
        process.armed = None;
        Ok(())
    })
}

/// Arms whatever the loader has just added.
fn follow_loader() -> Result<()> {
    arm(|loader, memory| loader.news(OWN_FOLDER.into(), memory))
}

/// Arms the files among the mappings that `find` gives.
fn arm(
    find: impl FnOnce(&mut LoaderList, &mut OwnMemory) -> io::Result<Option<Maps>>,
) -> Result<()> {
    let arm = || {
        let Process { captures: 1.., images, armed } = &mut *lock(&PROCESS) else { return Ok(()) };
        let ArmedMemory { memory, ledger, loader } = match armed {
            Some(armed) => armed,
            None => armed.insert(ArmedMemory {
                memory: OwnMemory::open()?,
                ledger: Ledger::default(),
                loader: LoaderList::default(),
            }),
        };
        let Some(maps) = find(loader, memory)? else { return Ok(()) };
        let warn =
            &mut |problem: Problem| eprintln!("usdt-trace: {}", problem.to_string().escape_debug());
        let mut armings = Vec::new();
        for module in images.modules(&maps, (ledger, memory), &OPTIONS, warn) {
            loader.notice(&module);
            armings.push(ledger.enter(module, memory, warn)?);
        }
        handler::publish(&ledger.probes, memory);
        armings.iter().try_for_each(|arming| arming.write(memory))
    };
    shielded(arm).during("write to this process's code")
}
