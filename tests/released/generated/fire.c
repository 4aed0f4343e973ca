/* Fires the probes of the headers that the release wrote. FIRST and LAST may name other headers. */
#ifdef FIRST
#include FIRST
#endif
#include "legacy.h"
#include "probes.h"
#include "usdt.h"
#ifdef LAST
#include LAST
#endif

int main(void)
{
	small one = { 1, 2 };
	pair two = { 3, 4 };
	big three = { { 5, 6, 7 } };
	char label[] = "old";

	OLD_NUMBERS(255, -2, UINT64_MAX, true, 1.5);
	if (OLD_TEXT_ENABLED())
		OLD_TEXT("name", "/path", 5, "\xff\x01", 2, (void *)0x10);
	OLD_STRUCTS(one, two, three);
	LEGACY_TICK(-3, label);
	USDT(plain, pair, 8u, -9L);
#ifdef FIRE_OTHERS
	FIRE_OTHERS;
#endif
	return 0;
}
