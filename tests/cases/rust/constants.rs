// Literals and const blocks go into the note itself, with their own size and sign.
//@ note(x86_64): constants:small -4@$0 -4@$-5 1@$200 -2@$-32768 1@$1 -4@$2
//@ note(x86_64): constants:large 4@$4294967295 -8@$-9223372036854775808 8@$-1 8@$1311768467463790320
//@ note(aarch64): constants:small -4@0 -4@-5 1@200 -2@-32768 1@1 -4@2
// But for the lowest, where gdb misreads it.
//@ note(aarch64): constants:large 4@4294967295 -8@x* 8@-1 8@1311768467463790320
//@ note(riscv64|s390x): constants:large /^\S+ -8@[%a-z]/
//@ expect: constants:small 0 -5 200 -32768 1 2
//@ expect: constants:large 4294967295 -9223372036854775808 18446744073709551615 0x123456789abcdef0
//@ xfail(slots<6): attach /doesn't support arg5/ -- bpftrace before 0.24 reads only as many arguments as a function takes in registers
//@ xfail(perf): events /small \* / -- perf silently drops a constant
use usdt_sys::probe;

fn main() {
    probe!(constants, small, 0, -5, 200_u8, -32768_i16, true, const { 1 + 1 });
    probe!(
        constants,
        large,
        const { u32::MAX },
        min = const { i64::MIN },
        const { u64::MAX },
        0x1234_5678_9abc_def0_u64,
    );
}
