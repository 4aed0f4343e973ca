// Where gdb misreads the lowest constant, the header moves it into a register. It cannot
// when gcc learns the value only after the header has asked, as here through a volatile parameter.
//@ only: aarch64|riscv64|s390x, gcc, O2
//@ note: demo:late -8@-9223372036854775808
//@ expect: demo:late -9223372036854775808
//@ xfail(gdb): events /demo:late -9223372036854775807/ -- gdb silently reads the lowest constant as one more
//@ xfail(perf): events /late \*/ -- perf silently drops a constant
#include <stdint.h>

#include "usdt.h"

static inline void report(volatile int64_t value)
{
	USDT(demo, late, value);
}

int main(void)
{
	report(INT64_MIN);
	return 0;
}
