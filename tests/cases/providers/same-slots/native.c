#include "probes.h"

void padding_from_c(tagged tagged_value, framed framed_value, int32_t last)
{
	DEMO_PADDING(tagged_value, framed_value, last);
}

void words_from_c(span where, range within, nested both, colour shade, int32_t last)
{
	DEMO_WORDS(where, within, last);
	DEMO_NESTING(both, shade, last - 1);
}
