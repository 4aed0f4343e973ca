// A script as a user would write it, with a struct, a predicate and a map.
//@ bpftrace: struct point { int x; int y; }
//@ bpftrace: usdt:shapes:point /arg1 > 0/ {
//@ bpftrace:     $p = (struct point *)arg0;
//@ bpftrace:     printf("step %d at (%d, %d)\n", arg1, $p->x, $p->y);
//@ bpftrace:     @steps = count();
//@ bpftrace: }
//@ output: step 1 at (1, -1)
//@ output: /^step 2 at \(\d, -2\)$/
//@ output: ...
//@ output: step 5 at (*, -5)
//@ output: @steps: 5
#include "usdt.h"

struct point { int x, y; };

int main(void)
{
	for (volatile int step = 0; step <= 5; step++) {
		struct point point = { step, -step };

		USDT(shapes, point, &point, step);
	}
	return 0;
}
