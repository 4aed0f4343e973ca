// A 16-byte struct by value. The note is right, and the whole value is where it says.
//@ note(x86_64): demo:pair 16@0(%r*)
//@ note(aarch64): demo:pair 16@[x*, 0]
//@ expect: demo:pair {i64 3 4}
use usdt_sys::{ByValue, probe};

fn main() {
    probe!(demo, pair, ByValue(std::hint::black_box([3_i64, 4])));
}
