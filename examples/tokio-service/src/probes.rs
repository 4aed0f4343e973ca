//! The service's probes, each declared once, and the types that they take.

use std::net::SocketAddr;
use std::time::{Duration, SystemTime};

use serde::Serialize;
use usdt_sys::{Arg, Formatted, Json};

/// Tracers get the number.
#[derive(Arg, Clone, Copy, Debug)]
pub struct RequestId(pub u64);

/// Tracers get the variant's name.
#[derive(Arg, Clone, Copy, Debug)]
pub enum Method {
    /// Reads a key's value.
    Get,
    /// Sets it.
    Put,
}

/// What the store holds.
#[derive(Debug, Serialize)]
pub struct Usage {
    /// How many keys it has.
    pub keys: usize,
    /// The length of all its values.
    pub bytes: usize,
}

usdt_sys::provider! {
    /// The probes of the key-value service.
    pub mod kv {
        /// A client has connected.
        fn accepted(peer: SocketAddr, at: SystemTime);

        /// A request has been read.
        #[name = "request-start"]
        fn start(id: RequestId, method: Method, key: &str);

        /// It has been answered. `found` is the length of the value that its key had.
        #[name = "request-done"]
        fn done(id: RequestId, found: Option<usize>, took: Duration);

        /// A line is no request. `head` is its first bytes.
        fn refused(head: [u8; 4], reason: Formatted<'_, 80>);

        /// A value has been stored.
        fn stored(usage: Json<&Usage>);
    }
}
