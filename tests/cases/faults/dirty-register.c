// A narrow argument is the low part of a register, and the rest may hold anything.
//@ only: gcc, O2
//@ expect: demo:low 251 7
//@ xfail(gdb=16, bits=64): events /demo:low 5 / -- gdb 16 silently negates a narrow argument whose whole register is a large negative number
//@ xfail(perf): events /low 251 \*/ -- perf silently drops a constant
#include <stdint.h>

#include "usdt.h"

int main(void)
{
	uint64_t hash = 0xcd83c4d096ff2efb;

	__asm__ volatile("" : "+r"(hash));
	USDT(demo, low, (uint8_t)hash, 7);
	return 0;
}
