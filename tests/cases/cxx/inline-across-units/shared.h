#include "usdt.h"

/* Both files emit these, and the linker keeps one copy of each along with its note. */
__attribute__((noinline)) inline void plain(int value)
{
	USDT(inlined, plain, value);
}

template <typename T> __attribute__((noinline)) void gated(T value)
{
	if (USDT_IS_ACTIVE(inlined, gated))
		USDT_WITH_SEMA(inlined, gated, value);
}

void other(int value);
