//! Starts programs as another user, and signals them.

use std::os::unix::fs::PermissionsExt;
use std::os::unix::process::CommandExt;
use std::process::{Child, Command};

use nix::sys::signal::{Signal, kill};
use nix::unistd::{Pid, geteuid};

use crate::sandbox::Sandbox;

/// A program in the sandbox, which runs as `nobody` if we are root.
pub fn as_nobody(sandbox: &Sandbox, program: &str) -> Command {
    let mut command = Command::new(sandbox.path(program));
    command.current_dir(sandbox.path(""));
    if geteuid().is_root() {
        std::fs::set_permissions(sandbox.path(""), std::fs::Permissions::from_mode(0o777)).unwrap();
        command.uid(65534).gid(65534);
    }
    command
}

pub fn send(child: &Child, signal: Signal) {
    kill(Pid::from_raw(child.id().cast_signed()), signal).unwrap();
}
