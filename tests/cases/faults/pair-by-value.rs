// A 16-byte struct by value. The note is right, and the whole value is where it says.
//@ note(x86_64): demo:pair 16@0(%r*)
//@ note(aarch64): demo:pair 16@[x*, 0]
//@ expect: demo:pair {i64 3 4}
//@ xfail(x86_64, bpftrace<=0.23): attach /Assertion `abs_size == 1/ -- bpftrace aborts on an assertion that an argument has 1, 2, 4 or 8 bytes
//@ xfail(aarch64, bpftrace<=0.23): attach /Parse error:\s+16@/ -- bcc's arm64 parser, which bpftrace uses, takes only sizes 1, 2, 4 and 8
//@ xfail(bpftrace>0.23): attach -- bpftrace refuses an argument of 16 bytes
//@ xfail(libbpf): attach /size: 16/ -- libbpf takes only sizes 1, 2, 4 and 8
//@ xfail(gdb): attach /`16@/ -- gdb takes only sizes 1, 2, 4 and 8
use usdt_sys::{ByValue, probe};

fn main() {
    probe!(demo, pair, ByValue(std::hint::black_box([3_i64, 4])));
}
