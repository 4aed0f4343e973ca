//~ at most 12 slots
//~ split the probe
fn main() {
    usdt_sys::probe!(a, b, "1", "3", "5", "7", "9", "11", 13);
}
