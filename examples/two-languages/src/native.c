#include "probes.h"

void write_from_c(struct extent range)
{
	char language[] = "C";

	if (STORAGE_WRITE_ENABLED())
		STORAGE_WRITE(range, language);
}
