//! All that needs Linux. Elsewhere `unsupported.rs` takes this module's place, so it must have
//! each name that is exported here.

mod detacher;
mod files;
mod group;
mod kernel;

pub(crate) use detacher::Detacher;
pub(crate) use files::{extract_usdt_sys, inode, set_mode, symlink};
pub(crate) use group::{
    END_DESCENDANTS, Group, check_interrupted, give_own_group, while_none_starts,
};
pub use group::{is_interrupted, stop_children_on_signals};
pub(crate) use kernel::{allowed_processors, kernel_version, shell_status, signal_name, user_id};

/// Whether the harness can run on this system. The error says what it needs.
pub(crate) fn check_supported() -> std::io::Result<()> {
    if usdt_notes::Architecture::host().is_some() {
        return Ok(());
    }
    let (own, known) = (std::env::consts::ARCH, usdt_notes::Architecture::all_names());
    let message =
        format!("the harness is unsupported on linux {own}; it needs Linux on one of {known}");
    Err(std::io::Error::new(std::io::ErrorKind::Unsupported, message))
}
