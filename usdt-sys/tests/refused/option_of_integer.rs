//~ cannot deliver `Option<u32>`
fn main() {
    usdt_sys::probe_lazy!(a, b, Some(0_u32));
}
