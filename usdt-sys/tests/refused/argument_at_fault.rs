//~ cannot deliver `Point`
//~ argument_at_fault.rs:15:38
//~ argument_at_fault.rs:16:48
//~ cannot format `Point`
//~ argument_at_fault.rs:17:45
//~ cannot deliver `&[i32]`
//~ argument_at_fault.rs:18:48
//~ due to 4 previous errors
struct Point(Vec<i32>, i32);

struct Line(Point);

impl Line {
    fn fire(point: Point, line: Self) {
        usdt_sys::probe!(a, b, 1_u8, point, 2_u8);
        usdt_sys::probe!(a, b, 1, end = crate::Point(vec![], 4), 2);
        usdt_sys::probe_lazy!(a, b, ?1_u8, %point);
        usdt_sys::probe!(a, b, point.1, all = &line.0.0[..]);
    }
}

fn main() {}
