#include "probes.h"

void from_c(pair p, padded q, big r)
{
	char path[] = "/c", verb[] = "PUT";

	if (DEMO_STRUCTS_ENABLED())
		DEMO_STRUCTS(p, q, r);
	DEMO_REQUEST(-1, path, 2, verb);
}
