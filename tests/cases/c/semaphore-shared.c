// Tracing one probe sets the semaphore for all that share it, and no other.
//@ unattached: gc:begin
//@ unattached: io:read
//@ untraced: gc=0 io=0
//@ traced: began
//@ traced: gc=1 io=0
//@ expect: gc:end 7
//@ variants: c c++
#include <stdio.h>

#include "usdt.h"

USDT_DEFINE_SEMA(gc);
USDT_DEFINE_SEMA(io);

int main(void)
{
	volatile int freed = 7;

	if (USDT_SEMA_IS_ACTIVE(gc)) {
		USDT_WITH_EXPLICIT_SEMA(gc, gc, begin);
		puts("began");
		USDT_WITH_EXPLICIT_SEMA(gc, gc, end, freed);
	}
	USDT_WITH_EXPLICIT_SEMA(io, io, read);
	printf("gc=%d io=%d\n", USDT_SEMA(gc).active != 0, USDT_SEMA_IS_ACTIVE(io));
	return 0;
}
