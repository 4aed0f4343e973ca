//~ nothing to deliver
fn main() {
    usdt_sys::probe!(a, b, usdt_sys::ByValue(()));
}
