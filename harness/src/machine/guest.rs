//! A running QEMU guest. Jobs go in and results come out as a tar on a disk; the console only says
//! when. `init.sh` is the other side.

use std::io::{self, BufRead, BufReader, BufWriter, PipeWriter, Seek, Write};
use std::path::Path;
use std::sync::mpsc::{self, Receiver, RecvTimeoutError};
use std::time::{Duration, Instant};

use tempfile::NamedTempFile;

use super::job::Job;
use super::qemu::Qemu;
use crate::base::error::{At, Error, Result};
use crate::base::process::{Group, is_interrupted};
use crate::base::text::abridged;

const READY: &str = "usdt-guest-ready";
/// The file is sparse, so this costs nothing.
const MAILBOX_SIZE: u64 = 4 << 30;

pub(super) struct Guest {
    _qemu: Group,
    keyboard: PipeWriter,
    console: Receiver<String>,
    mailbox: NamedTempFile,
}

impl Guest {
    pub fn boot(qemu: &Qemu, scratch: &Path, deadline: Duration) -> Result<Self> {
        let mailbox =
            tempfile::Builder::new().prefix("mailbox-").tempfile_in(scratch).at(scratch)?;
        mailbox.as_file().set_len(MAILBOX_SIZE).at(mailbox.path())?;
        let program = qemu.program.program();
        let (input, keyboard) = io::pipe().at(program)?;
        let (screen, output) = io::pipe().at(program)?;
        // The expression holds the pipe's other end, so it must go before we wait for that to close.
        let group = {
            let expression = qemu.command(mailbox.path()).expression();
            Group::start(
                program,
                &expression.stdin_file(input).stderr_to_stdout().stdout_file(output),
            )?
        };
        let (sender, console) = mpsc::channel();
        std::thread::spawn(move || {
            let mut lines = BufReader::new(screen).split(b'\n').map_while(Result::ok);
            lines.try_for_each(|line| {
                sender.send(String::from_utf8_lossy(&line).trim_end().to_owned())
            })
        });
        let guest = Self { _qemu: group, keyboard, console, mailbox };
        guest.wait_until_ready("booting", deadline).map(|()| guest)
    }

    /// After an error the guest is in no known state, and must be dropped.
    pub fn run(&mut self, job: &Job) -> Result<()> {
        let deadline = job.seal()?;
        let size = self.post(job).at(self.mailbox.path())?;
        // If the guest has gone, the wait says so along with its last words.
        let _ = writeln!(self.keyboard, "{}", size.div_ceil(1 << 20));
        self.wait_until_ready("running a job", deadline)?;
        self.collect(job).at(self.mailbox.path())
    }

    /// Returns the size of the archive.
    fn post(&mut self, job: &Job) -> io::Result<u64> {
        self.mailbox.rewind()?;
        let mut archive = tar::Builder::new(BufWriter::new(self.mailbox.as_file()));
        archive.mode(tar::HeaderMode::Deterministic);
        archive.sparse(false);
        archive.append_dir_all(".", job.folder())?;
        archive.into_inner()?.stream_position()
    }

    fn collect(&mut self, job: &Job) -> io::Result<()> {
        self.mailbox.rewind()?;
        tar::Archive::new(BufReader::new(self.mailbox.as_file())).unpack(job.folder())
    }

    fn wait_until_ready(&self, activity: &str, deadline: Duration) -> Result<()> {
        let (end, mut said) = (Instant::now() + deadline, Vec::new());
        let problem = loop {
            match self.console.recv_timeout(end.saturating_duration_since(Instant::now())) {
                Ok(line) if line.ends_with(READY) => return Ok(()),
                Ok(line) => said.push(line),
                Err(_) if is_interrupted() => return Err(Error::Interrupted),
                Err(RecvTimeoutError::Timeout) => break "timed out",
                Err(RecvTimeoutError::Disconnected) => break "stopped",
            }
        };
        Err(Error::Other(format!(
            "the guest {problem} while {activity}\n{}",
            abridged(&said.join("\n"))
        )))
    }
}
