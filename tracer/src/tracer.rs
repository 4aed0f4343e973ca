//! What to trace, and the ways to start.

use std::path::Path;
use std::process::{Command, ExitStatus};

use usdt_notes::{Arch, Pattern, Site};

use crate::{Error, Hit, ptrace, stub};

/// Traces the probes of another process, and of all that it starts.
///
/// ```no_run
/// use usdt_trace::{Notice, Pattern, Tracer};
///
/// let tracer = Tracer::new().only(Pattern::new("http:*"));
/// tracer.spawn(std::process::Command::new("./server"), |notice| {
///     if let Notice::Hit(mut hit) = notice {
///         println!("{}", hit.event());
///     }
///     true
/// })?;
/// # Ok::<(), usdt_trace::Error>(())
/// ```
///
/// Each method blocks until tracing ends, and calls its closure for every [`Notice`]. Once that
/// returns `false`, the tracer restores the code and the semaphores, and detaches. To wake itself,
/// it sends its own thread `SIGURG`, for which it installs an empty handler.
#[derive(Clone, Debug)]
pub struct Tracer {
    patterns: Vec<Pattern>,
    pub(crate) skipped_providers: &'static [&'static str],
    pub(crate) strings: Vec<usize>,
    pub(crate) limit: usize,
}

/// News from a [`Tracer`].
#[derive(Debug)]
#[non_exhaustive]
pub enum Notice<'a> {
    /// A probe has fired. Its thread waits until the closure returns.
    Hit(Hit<'a>),
    /// From now on, this many sites are traced in a file that a process has loaded.
    Armed {
        /// The file.
        path: &'a str,
        /// How many sites.
        sites: usize,
    },
    /// All that the process had loaded at the start is traced.
    Ready {
        /// The process.
        pid: u32,
    },
    /// Something is left untraced, or is in doubt. It may hold names from the file, unescaped.
    Warning(&'a str),
    /// Nothing has happened for some hundredths of a second.
    Idle,
}

/// How tracing ended.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Ending {
    /// The process has ended, and so have those that it started.
    Exited(ExitStatus),
    /// The closure asked for it, and the process with this id runs on.
    Detached(u32),
}

pub(crate) type Listener<'l> = &'l mut (dyn FnMut(Notice<'_>) -> bool + Send);

impl Default for Tracer {
    fn default() -> Self {
        Self { patterns: Vec::new(), skipped_providers: &[], strings: Vec::new(), limit: 4096 }
    }
}

impl Tracer {
    /// Traces every probe.
    pub fn new() -> Self {
        Self::default()
    }

    /// Traces only the probes that match this, or another such pattern.
    pub fn only(mut self, pattern: Pattern) -> Self {
        self.patterns.push(pattern);
        self
    }

    /// Reads this slot, counted from 0, as the address of a C string, for files without types.
    pub fn string(mut self, slot: usize) -> Self {
        self.strings.push(slot);
        self
    }

    /// Reads at most this many bytes of a string or slice; 4096 by default.
    pub fn limit(self, bytes: usize) -> Self {
        Self { limit: bytes, ..self }
    }

    /// Starts `command`, traced from its first instruction. If we are killed, so is it.
    pub fn spawn(
        &self,
        command: Command,
        mut listen: impl FnMut(Notice<'_>) -> bool + Send,
    ) -> Result<Ending, Error> {
        ptrace::run(self, ptrace::Target::Command(Box::new(command)), &mut listen)
    }

    /// Attaches to a running process.
    pub fn attach(
        &self,
        pid: u32,
        mut listen: impl FnMut(Notice<'_>) -> bool + Send,
    ) -> Result<Ending, Error> {
        ptrace::run(self, ptrace::Target::Process(pid), &mut listen)
    }

    /// Runs a program for another architecture under qemu-user, through its gdb stub. `sysroot`
    /// holds the program's loader and libraries. Its children are not traced, and asking to stop
    /// ends it.
    pub fn emulate(
        &self,
        arch: Arch,
        sysroot: &Path,
        program: &Path,
        mut listen: impl FnMut(Notice<'_>) -> bool + Send,
    ) -> Result<ExitStatus, Error> {
        stub::run(self, arch, sysroot, program, &mut listen)
    }

    pub(crate) fn wants(&self, site: &Site<'_>) -> bool {
        let matches = |pattern: &Pattern| pattern.matches(site.provider, site.name);
        (self.patterns.is_empty() || self.patterns.iter().any(matches))
            && !self.skipped_providers.contains(&site.provider)
    }
}
