//! Fires one probe, with one struct, from Rust and from C. The struct arrives as two slots:
//!
//! ```text
//! sudo bpftrace -c target/debug/two-languages -e 'usdt:target/debug/two-languages:storage:write {
//!     printf("%d+%d from %s\n", arg0, arg1, str(arg2)) }'
//! ```

use std::ffi::CString;

use probes::storage;
use probes::types::extent;

mod probes {
    include!(concat!(env!("OUT_DIR"), "/probes.rs"));
}

unsafe extern "C" {
    safe fn write_from_c(range: extent);
}

fn main() {
    if storage::write_enabled() {
        storage::write(extent { offset: 4096, length: 512 }, &CString::from(c"Rust"));
    }
    write_from_c(extent { offset: 8192, length: 1024 });
}
