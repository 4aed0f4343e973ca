// Every linker drops unused functions and, but for GNU ld, folds identical ones. Neither may leave
// a note pointing at nothing, or at another probe.
//@ variants: bfd gold lld mold gold-lto mold-lto
//@ linker(bfd): bfd
//@ linker(gold|gold-lto): gold
//@ linker(lld): lld
//@ linker(mold|mold-lto): mold
//@ only: O2
//@ expect: linked:step 1
//@ expect: linked:left
//@ expect: linked:right
//@ expect: linked:gated
//@ flags: -ffunction-sections -fdata-sections -Wl,--gc-sections
//@ flags(gold-lto|mold-lto): -flto
//@ flags(!bfd): -Wl,--icf=all
#include "usdt.h"

USDT_DEFINE_SEMA(untested);

void dead(int value)
{
	USDT(linked, step, value);
	USDT_WITH_EXPLICIT_SEMA(untested, linked, never);
}

__attribute__((noinline)) void left(void) { USDT(linked, left); }
__attribute__((noinline)) void right(void) { USDT(linked, right); }

int main(int argc, char **argv)
{
	USDT(linked, step, argc);
	left();
	right();
	if (USDT_IS_ACTIVE(linked, gated))
		USDT_WITH_SEMA(linked, gated);
	return 0;
}
