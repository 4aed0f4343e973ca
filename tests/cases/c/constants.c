// Constants go into the note itself, with their own size and sign.
//@ variants: c c++
//@ note(x86_64): constants:small -4@$0 -4@$-5 1@$* -2@$-32768 1@$1 -4@$2
//@ note(x86_64): constants:large 4@$* -8@$-9223372036854775808 8@$-1 8@$1311768467463790320 8@$0
// On arm64 they are in registers when unoptimised, and so is the lowest, which gdb misreads.
//@ note(aarch64, !O0): constants:large 4@* -8@x* 8@-1 8@1311768467463790320 8@0
//@ note(aarch64, !O0): constants:small -4@0 -4@-5 1@* -2@-32768 1@1 -4@2
//@ note(riscv64|s390x): constants:large /^\S+ -8@[%a-z]/
//@ expect: constants:small 0 -5 200 -32768 1 2
//@ expect: constants:large 4294967295 -9223372036854775808 18446744073709551615 0x123456789abcdef0 0
//@ expect: constants:zero 0x8000000000000000
//@ xfail(slots<6): attach /doesn't support arg5/ -- bpftrace before 0.24 reads only as many arguments as a function takes in registers
//@ xfail(perf): events /small \* / -- perf silently drops a constant
//@ xfail(perf, aarch64, O0): events /200 32768/ -- perf prints a negative value of 1 or 2 bytes as a positive one
#include <stdbool.h>
#include <stdint.h>

#include "usdt.h"

int main(void)
{
	USDT(constants, small, 0, -5, (uint8_t)200, (int16_t)INT16_MIN, (bool)true, 1 + 1);
	USDT(constants, large, UINT32_MAX, INT64_MIN, UINT64_MAX, 0x123456789abcdef0ULL, (void *)0);
	USDT(constants, zero, -0.0);
	return 0;
}
