// A C program with a library in Rust.
// The program and the library each have their own semaphore for the probe that both have.
//@ untraced: fired=0
//@ traced: fired=1
//@ expect: app:both 1
//@ expect: library:entry -2
//@ expect: app:both -2
#include <stdio.h>

#include "usdt.h"

int serve(long value);

int main(void)
{
	volatile long one = 1;

	if (USDT_IS_ACTIVE(app, both))
		USDT_WITH_SEMA(app, both, one);
	printf("fired=%d\n", serve(-2 * one));
	return 0;
}
