//! The tracer for other architectures: the program runs under qemu-user, whose gdb stub keeps the
//! breakpoints.

mod files;
mod protocol;

use std::collections::HashMap;
use std::io;
use std::os::unix::net::UnixStream;
use std::path::Path;
use std::process::{Child, Command, ExitStatus};
use std::time::Duration;

use usdt_notes::Arch;

use crate::arch::{StubLayout, machine};
use crate::error::{During, Error, Result};
use crate::memory::Memory;
use crate::probes::{Module, Probes, Thread};
use crate::tracer::Listener;
use crate::{Notice, Tracer};
use files::Files;
use protocol::{Connection, to_hex};

/// In gdb's own numbering.
const TRAP: &str = "05";

pub(crate) fn run(
    tracer: &Tracer,
    arch: Arch,
    sysroot: &Path,
    program: &Path,
    listen: Listener<'_>,
) -> Result<ExitStatus> {
    // Whoever connects to the socket controls the program, so it lies in a private folder. The
    // path of a socket must be short, which that of `TMPDIR` may not be.
    let folder = tempfile::tempdir_in("/tmp").during("make a folder for the stub's socket")?;
    let (socket, emulator) = (folder.path().join("stub"), format!("qemu-{arch}"));
    let mut command = Command::new(&emulator);
    command.arg("-L").arg(sysroot).arg("-g").arg(&socket).arg("--").arg(program);
    let mut child = command.spawn().map_err(|error| Error::Start { program: emulator, error })?;
    let files = Files { tracer, arch, sysroot, images: HashMap::new(), warnings: Vec::new() };
    let has_ended = connect(&socket, &mut child).and_then(|stream| {
        drop(folder);
        let mut session = Session {
            stub: Connection::new(stream),
            files,
            listen,
            probes: Probes::default(),
            goes_on: true,
        };
        session.serve(program, child.id())
    });
    if !matches!(has_ended, Ok(true)) {
        let _ = child.kill();
    }
    let status = child.wait().during("wait for the emulator")?;
    has_ended.map(|_| status).during("talk to the emulator's gdb stub")
}

fn connect(socket: &Path, child: &mut Child) -> io::Result<UnixStream> {
    loop {
        match (UnixStream::connect(socket), child.try_wait()?) {
            (Ok(stream), _) => return Ok(stream),
            (Err(_), Some(status)) => return Err(io::Error::other(format!("it ended ({status})"))),
            // It does not say when it listens.
            (Err(_), None) => std::thread::sleep(Duration::from_millis(1)),
        }
    }
}

struct Session<'a> {
    stub: Connection,
    files: Files<'a>,
    listen: Listener<'a>,
    probes: Probes,
    goes_on: bool,
}

impl Session<'_> {
    /// Returns whether the program has ended.
    fn serve(&mut self, program: &Path, pid: u32) -> io::Result<bool> {
        let layout = &machine(self.files.arch).stub;
        self.stub.numbers();
        let first = self.files.first(program, &mut self.stub)?;
        self.load(first.clone())?;
        self.goes_on &= (self.listen)(Notice::Ready { pid });
        let mut request = "c".to_owned();
        while self.goes_on {
            let stop = match self.stub.ask(&request) {
                Ok(stop) if stop.starts_with(b"T") => String::from_utf8_lossy(&stop).into_owned(),
                // It has ended, with or without saying so.
                _ => return Ok(true),
            };
            let signal = stop.get(1..3).unwrap_or_default();
            request = format!("C{signal}");
            let thread = stop.split_once("thread:").and_then(|(_, rest)| rest.split(';').next());
            let thread = thread.unwrap_or("0");
            self.stub.order(&format!("Hg{thread}"))?;
            let registers = self.stub.bytes("g").unwrap_or_default();
            let mut stopped = Emulated { stub: &mut self.stub, layout, registers };
            let counter = stopped.word(layout.counter).filter(|_| signal == TRAP);
            let Some(reached) = counter.and_then(|counter| self.probes.at(counter)) else {
                continue;
            };
            let tid = u32::from_str_radix(thread, 16).unwrap_or(pid);
            reached.hits(&mut stopped, (pid, tid), self.files.tracer, |hit| {
                self.goes_on &= (self.listen)(Notice::Hit(hit));
            });
            let resume = to_hex(&reached.resume_address().to_le_bytes());
            self.stub.order(&format!("P{:x}={resume}", layout.counter))?;
            if reached.is_loader() {
                let modules = self.files.all(&first, &mut self.stub);
                self.load(modules)?;
            }
            request = "c".to_owned();
        }
        Ok(false)
    }

    fn load(&mut self, modules: Vec<Module>) -> io::Result<()> {
        let length = machine(self.files.arch).breakpoint.len();
        for gone in self.probes.modules.iter().filter(|module| !modules.contains(module)) {
            gone.traps().try_for_each(|(at, _)| self.stub.order(&format!("z0,{at:x},{length}")))?;
        }
        for new in modules.iter().filter(|module| !self.probes.modules.contains(module)) {
            new.traps().try_for_each(|(at, _)| self.stub.order(&format!("Z0,{at:x},{length}")))?;
            // No other tracer can have raised it.
            new.semaphores()
                .iter()
                .try_for_each(|at| self.stub.order(&format!("M{at:x},2:0100")))?;
            let (path, sites) = (&new.image.path, new.image.probes().count());
            self.goes_on &= sites == 0 || (self.listen)(Notice::Armed { path, sites });
        }
        for warning in self.files.warnings.drain(..) {
            self.goes_on &= (self.listen)(Notice::Warning(&warning));
        }
        self.probes = Probes::new(modules);
        Ok(())
    }
}

struct Emulated<'a> {
    stub: &'a mut Connection,
    layout: &'a StubLayout,
    registers: Vec<u8>,
}

impl Emulated<'_> {
    fn word(&self, position: usize) -> Option<u64> {
        self.registers.as_chunks().0.get(position).copied().map(u64::from_le_bytes)
    }
}

impl Memory for Emulated<'_> {
    fn read(&mut self, address: u64, buffer: &mut [u8]) -> usize {
        self.stub.read(address, buffer)
    }
}

impl Thread for Emulated<'_> {
    fn general(&mut self, number: u8) -> Option<u64> {
        self.word((self.layout.general)(number)?)
    }

    fn vector(&mut self, number: u8) -> Option<[u8; 16]> {
        let mut names =
            self.layout.vector_prefixes.iter().map(|prefix| format!("{prefix}{number}"));
        names.find_map(|name| self.stub.register(&name))?.first_chunk().copied()
    }

    fn thread_pointer(&mut self) -> Option<u64> {
        self.stub
            .register(self.layout.thread_pointer)?
            .first_chunk()
            .copied()
            .map(u64::from_le_bytes)
    }
}
