#include "extent.h"

provider storage {
	/* A range was written, by the language named. */
	probe write(struct extent range, string language);
};
