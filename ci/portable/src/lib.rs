//! A library with probes, which must compile without a warning on every system.

use std::net::SocketAddr;
use std::time::SystemTime;

pub use usdt_layer::layer;
use usdt_sys::{Arg, Json, enabled, probe, probe_lazy, provider};

/// A derived argument.
#[derive(Arg)]
pub enum Method {
    /// Its only variant.
    Get,
}

provider! {
    /// Declared probes.
    pub mod http {
        /// One with arguments that take work.
        fn accept(method: Method, peer: Option<SocketAddr>, at: SystemTime, body: Json<&str>);
    }
}

/// Fires a probe of each form, and returns whether the lazy one is traced.
pub fn serve(id: u64, path: &str) -> bool {
    probe!(http, request, id, path, status = 404);
    probe_lazy!(http, upper, text = path.to_uppercase());
    enabled!(http, upper)
}
