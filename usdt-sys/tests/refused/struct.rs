//~ a probe cannot deliver `Point`
//~ pass its fields, a reference to it
//~ implement `usdt_sys::Arg`
fn main() {
    struct Point(i32, i32);
    usdt_sys::probe!(a, b, Point(1, 2));
}
