//~ `String: Copy` is not satisfied
fn main() {
    usdt_sys::probe!(a, b, usdt_sys::ByValue(String::new()));
}
