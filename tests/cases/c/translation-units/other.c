#include "usdt.h"

USDT_DECLARE_SEMA(units);

void other(int value)
{
	if (USDT_IS_ACTIVE(units, both))
		USDT_WITH_SEMA(units, both, value);
	USDT(units, only_there, value);
	USDT_WITH_EXPLICIT_SEMA(units, units, with_explicit, value);
}

void never_called(void)
{
	if (0)
		USDT_WITH_SEMA(units, removed);
}
