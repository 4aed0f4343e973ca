// Linked by lld with sys/sdt.h, a program this small keeps its semaphore in the last file page of
// RELRO, and never sees it set.
//@ only: O2
//@ linker: lld
//@ untraced: implicit=0 explicit=0
//@ traced: implicit=1 explicit=1
//@ expect: demo:tick
//@ expect: demo:tock
#include <stdio.h>

#include "usdt.h"

USDT_DEFINE_SEMA(clock);

int main(void)
{
	printf("implicit=%d explicit=%d\n", USDT_IS_ACTIVE(demo, tick), USDT_SEMA_IS_ACTIVE(clock));
	USDT_WITH_SEMA(demo, tick);
	USDT_WITH_EXPLICIT_SEMA(clock, demo, tock);
	return 0;
}
