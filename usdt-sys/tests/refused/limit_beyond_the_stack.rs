//~ from 3 to 32,768
fn main() {
    usdt_sys::probe!(a, b, usdt_sys::Formatted::<1_000_000>(&1));
}
