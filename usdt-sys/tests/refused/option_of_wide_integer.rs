//~ cannot deliver `Option<u128>`
fn main() {
    usdt_sys::probe_lazy!(a, b, Some(0_u128));
}
