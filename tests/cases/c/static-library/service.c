//@ library: static
#include "usdt.h"

int serve(long value)
{
	USDT(library, entry, value);
	if (!USDT_IS_ACTIVE(app, both))
		return 0;
	USDT_WITH_SEMA(app, both, value);
	return 1;
}
