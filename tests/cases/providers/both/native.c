#include "probes.h"

void from_c(pair p, padded q, big r)
{
	char path[] = "/c", verb[] = "PUT";

	if (DEMO_STRUCTS_ENABLED())
		DEMO_STRUCTS(p, q, r);
	if (DEMO_REQUEST_DONE_ENABLED())
		DEMO_REQUEST_DONE(-1, path, 2, verb);
}
