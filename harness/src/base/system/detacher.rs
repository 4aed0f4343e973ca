//! Takes detaching off a run's clock.
//!
//! The kernel needs a tenth of a second to detach a probe, does one at a time, and attaches none
//! meanwhile. It detaches when the last copy of the probe's descriptor closes. So a listener's
//! descriptors are sent into a socket that nobody reads, and the listener can be ended at once. The
//! socket belongs to one idle shell, which exits when the run is over and pays for them all.

use std::io::{self, IoSlice, PipeWriter};
use std::mem::MaybeUninit;
use std::os::fd::{AsFd, OwnedFd};
use std::os::unix::net::UnixDatagram;
use std::os::unix::process::CommandExt;
use std::process::{Command, Stdio};

use rustix::net::{SendAncillaryBuffer, SendAncillaryMessage, SendFlags, sendmsg};
use rustix::process::{Pid, PidfdFlags, PidfdGetfdFlags, pidfd_getfd, pidfd_open};

use super::group::{Group, while_none_starts};

/// The kernel's limit for one message is 253.
const PER_MESSAGE: usize = 250;

pub(crate) struct Detacher {
    socket: UnixDatagram,
    _lifeline: PipeWriter,
}

impl Detacher {
    pub fn start() -> io::Result<Self> {
        let ((socket, unread), (input, lifeline)) = (UnixDatagram::pair()?, io::pipe()?);
        let mut shell = Command::new("/bin/sh");
        shell.args(["-c", "read -r _", "usdt-detacher"]).current_dir("/").process_group(0);
        shell.stdin(input).stdout(OwnedFd::from(unread)).stderr(Stdio::null());
        let mut child = while_none_starts(move || shell.spawn())?;
        std::thread::spawn(move || child.wait());
        Ok(Self { socket, _lifeline: lifeline })
    }

    /// Takes over the probes that the members of `group` hold. What fails is merely detached now.
    pub fn relieve(&self, group: &Group) -> io::Result<()> {
        for member in group.members() {
            let is_probe = |entry: &std::fs::DirEntry| {
                let target = entry.path().read_link().unwrap_or_default();
                ["anon_inode:[perf_event]", "anon_inode:bpf_link"]
                    .iter()
                    .any(|kind| target.as_os_str() == *kind)
            };
            let open =
                std::fs::read_dir(format!("/proc/{member}/fd")).into_iter().flatten().flatten();
            let numbers: Vec<i32> = open
                .filter(is_probe)
                .filter_map(|entry| entry.file_name().to_str()?.parse().ok())
                .collect();
            for numbers in numbers.chunks(PER_MESSAGE) {
                let process = pidfd_open(
                    Pid::from_raw(member).ok_or(io::ErrorKind::NotFound)?,
                    PidfdFlags::empty(),
                )?;
                let copy = |&number: &i32| pidfd_getfd(&process, number, PidfdGetfdFlags::empty());
                self.send(&numbers.iter().map(copy).collect::<Result<Vec<_>, _>>()?)?;
            }
        }
        Ok(())
    }

    fn send(&self, probes: &[OwnedFd]) -> io::Result<()> {
        let probes: Vec<_> = probes.iter().map(AsFd::as_fd).collect();
        let mut space = [MaybeUninit::uninit(); rustix::cmsg_space!(ScmRights(PER_MESSAGE))];
        let mut control = SendAncillaryBuffer::new(&mut space);
        control.push(SendAncillaryMessage::ScmRights(&probes));
        Ok(sendmsg(&self.socket, &[IoSlice::new(b".")], &mut control, SendFlags::DONTWAIT)
            .map(drop)?)
    }
}
