// Given the choice, clang for arm64 stores each argument and writes `[x8]`, with no offset.
//@ variants: nor default
//@ flags(nor): -DUSDT_ARG_CONSTRAINT=nor
//@ note(nor, aarch64, clang): demo:misread -4@[x*] -8@[x*]
//@ note(default, aarch64): demo:misread -4@x* -8@x*
//@ expect: demo:misread -7 1234
#include "usdt.h"

__attribute__((noinline)) void report(int small, long large)
{
	USDT(demo, misread, small, large);
}

int main(int argc, char **argv)
{
	report(-7 * argc, 1234 * argc);
	return 0;
}
