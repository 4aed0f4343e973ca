//! A hidden subcommand that only fires probes, on which `usdt trace` measures its own overhead.

use crate::output::Status;

pub const COMMAND: &str = "fire-probes";
const HITS: usize = 100;

pub fn run() -> Status {
    (0..HITS).for_each(|_| usdt_sys::probe!(usdt, calibrate));
    Status::Well
}
