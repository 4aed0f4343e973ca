//! Takes the place of `mod.rs` on a system that has no probes to trace. Each function fails, because
//! an empty result would let a test pass that has checked nothing.

use std::io;
use std::path::Path;
use std::process::ExitStatus;

use usdt_notes::Architecture;

use crate::error::{During, Error, Result};
use crate::event::Event;
use crate::loaded_file::LoadedFile;
use crate::notice::{Ending, Listener};
use crate::options::Options;
use crate::target::{Emulation, Target, Threads};

fn unsupported<T>() -> io::Result<T> {
    use std::env::consts::{ARCH, OS};
    let known = Architecture::all_names();
    let message = format!("unsupported on {OS} {ARCH}; this needs Linux on one of {known}");
    Err(io::Error::new(io::ErrorKind::Unsupported, message))
}

/// No capture ever starts, so this has no value.
pub(crate) enum ActiveCapture {}

impl ActiveCapture {
    pub fn start(_: Threads) -> Result<Self> {
        unsupported().during("capture probes")
    }

    pub fn finish(self) -> Result<Vec<Event>> {
        match self {}
    }
}

pub(crate) fn trace(_: &Options, _: Target, _: Listener<'_>) -> Result<Ending> {
    unsupported().during("trace a process")
}

pub(crate) fn emulate(_: &Options, _: &Emulation<'_>, _: Listener<'_>) -> Result<ExitStatus> {
    unsupported().during("trace an emulated program")
}

/// On Linux, the program and the libraries of a running process. Here it is an error.
pub fn loaded_files(pid: u32) -> Result<Vec<LoadedFile>, Error> {
    unsupported().during(format!("read process {pid}"))
}

#[doc(hidden)]
pub fn descendants(_: &[u32]) -> Result<Vec<u32>, Error> {
    unsupported().during("list the processes")
}

#[doc(hidden)]
pub fn file_identity(_: &Path) -> io::Result<(u64, u64)> {
    unsupported()
}
