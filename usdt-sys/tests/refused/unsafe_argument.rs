//~ dereference of raw pointer is unsafe
//~ call to unsafe function
fn main() {
    usdt_sys::probe!(a, b, *std::ptr::null::<u8>());
    usdt_sys::probe_lazy!(a, b, const { 1_u8.unchecked_add(1) });
}
