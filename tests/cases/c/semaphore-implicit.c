// Each probe has a semaphore of its own, which is set only while that probe is traced.
//@ variants: c c++
//@ unattached: lazy:ignored
//@ untraced: watched=0 plain=0 ignored=0 evaluated=0
//@ traced: watched=1 plain=1 ignored=0 evaluated=1
//@ expect: lazy:watched 1
//@ expect: lazy:plain
#include <stdio.h>

#include "usdt.h"

int main(void)
{
	volatile int evaluated = 0;

	if (USDT_IS_ACTIVE(lazy, watched))
		USDT_WITH_SEMA(lazy, watched, evaluated = evaluated + 1);
	if (USDT_IS_ACTIVE(lazy, ignored))
		USDT_WITH_SEMA(lazy, ignored, evaluated = evaluated + 1);
	/* Testing a plain probe gives it a semaphore too. */
	if (USDT_IS_ACTIVE(lazy, plain))
		USDT(lazy, plain);
	printf("watched=%d plain=%d ignored=%d evaluated=%d\n", USDT_IS_ACTIVE(lazy, watched),
	       USDT_IS_ACTIVE(lazy, plain), USDT_IS_ACTIVE(lazy, ignored), evaluated);
	return 0;
}
