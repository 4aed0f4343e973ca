//~ cannot deliver `Point`
//~ argument_at_fault.rs:13:34
//~ argument_at_fault.rs:14:39
//~ cannot format `Point`
//~ argument_at_fault.rs:15:41
//~ cannot deliver `(i32, i32)`
//~ argument_at_fault.rs:16:31
//~ due to 4 previous errors
struct Point(i32, i32);

fn main() {
    let point = Point(1, 2);
    usdt_sys::probe!(a, b, 1_u8, point, 2_u8);
    usdt_sys::probe!(a, b, 1, named = Point(3, 4), 2);
    usdt_sys::probe_lazy!(a, b, ?1_u8, %point);
    usdt_sys::probe!(a, b, 1, const { (1, 2) });
}
