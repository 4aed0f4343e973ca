//~ at most 12 arguments
//~ split the probe
fn main() {
    usdt_sys::probe!(a, b, 1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11, 12, 13);
}
