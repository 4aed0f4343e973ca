//@ expect: inlined:plain 1
//@ expect: inlined:gated 1
//@ expect: inlined:plain 2
//@ expect: inlined:gated 2
#include "shared.h"

int main()
{
	volatile int one = 1;

	plain(one);
	gated<int>(one);
	other(one + 1);
	return 0;
}
