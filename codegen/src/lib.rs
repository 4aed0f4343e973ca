//! Generates C and C++ headers for USDT probes.

mod header;

pub use header::header;
