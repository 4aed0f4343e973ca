//! A library with probes, which must compile without a warning on every system.

use usdt_sys::{enabled, probe, probe_lazy};

/// Fires a probe of each form, and returns whether the lazy one is traced.
pub fn serve(id: u64, path: &str) -> bool {
    probe!(http, request, id, path, status = 404);
    probe_lazy!(http, upper, text = path.to_uppercase());
    enabled!(http, upper)
}
