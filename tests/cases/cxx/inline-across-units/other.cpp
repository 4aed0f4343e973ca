#include "shared.h"

void other(int value)
{
	plain(value);
	gated(value);
}
