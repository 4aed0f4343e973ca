//! What Linux keeps about a file, beyond what every system does.

use std::time::SystemTime;

pub(crate) struct Inode {
    pub number: u64,
    pub mode: u32,
    pub owner: u32,
    /// The bytes that it takes on the disk, which for a sparse file are fewer than its length.
    pub room: u64,
    /// When its contents or its attributes last changed. No program can set this back.
    pub changed: SystemTime,
}
