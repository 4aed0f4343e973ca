// What an untraced site executes.
//@ variants: plain nop10
//@ only: !O0
//@ only(nop10): x86_64
//@ features(nop10): nop10
//@ code(plain): words nop; ret
//@ code(plain): constants nop; ret
//@ code(plain): half_words nop; ret
//@ code(plain): one_byte /^(mov[sz]|and|[su]xt)/; nop; ret
//@ code(nop10): words /^cs nopw 0x0\(%rax,%rax,1\)$/; ret
//@ code(x86_64): lazy cmpw $0x0,*; jne *; ret
//@ code(x86_64): formatted cmpw $0x0,*; jne *; ret
//@ code(aarch64): lazy adrp *; ldrh *; cbnz *; ret
//@ code(aarch64): formatted adrp *; ldrh *; cbnz *; ret
//@ expect: cost:words 1 -2 b"ab" 2 &{u8 3}
//@ expect: cost:constants 404 -1 120 0x4000000000000000
//@ expect: cost:half_words -4 5
//@ expect: cost:one_byte 6
//@ expect: cost:lazy 49
//@ expect: cost:formatted "8" 1 "true" 4
//@ xfail(nop10, bpftrace|libbpf, !uprobes=nop10): events /, 0 seen/ -- this kernel silently declines to probe the 10-byte nop, for its CS prefix
use std::hint::black_box;

use usdt_sys::{probe, probe_lazy};

#[no_mangle]
#[inline(never)]
pub fn words(a: u64, b: isize, text: &str, pointer: &u8) {
    probe!(cost, words, a, b, text, pointer);
}

#[no_mangle]
#[inline(never)]
pub fn constants() {
    probe!(cost, constants, 404, -1_i8, 'x', const { 1_u64 << 62 });
}

#[no_mangle]
#[inline(never)]
pub fn half_words(a: i32, b: u32) {
    probe!(cost, half_words, a, b);
}

#[no_mangle]
#[inline(never)]
pub fn one_byte(a: u8) {
    probe!(cost, one_byte, a);
}

#[inline(never)]
fn costly(value: u64) -> u64 {
    black_box(value).pow(2)
}

#[no_mangle]
#[inline(never)]
pub fn lazy(value: u64) {
    probe_lazy!(cost, lazy, costly(value));
}

#[no_mangle]
#[inline(never)]
pub fn formatted(value: u64, flag: &mut bool) {
    probe_lazy!(cost, formatted, %value, ?flag);
}

fn main() {
    words(black_box(1), black_box(-2), black_box(&*String::from("ab")), black_box(&black_box(3)));
    constants();
    half_words(black_box(-4), black_box(5));
    one_byte(black_box(6));
    lazy(black_box(7));
    formatted(black_box(8), black_box(&mut true));
}
