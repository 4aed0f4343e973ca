//@ variants: right wrong
//@ only: gcc | clang, !Os
//@ flags: -DSEVEN=7
//@ linker: bfd
//@ provider: typed.toml
//@ timeout: 60
//@ tolerate: dead-site
//@ unattached: case:quiet
//@ note: case:values -4@* ...
//@ code: idle ...; nop; ...
//@ untraced: /^traced: 0$/
//@ traced: traced: 1
//@ expect: case:values -7 0xff "GET" b"G\0" &{u8 1, i64 -2 3} *
//@ expect: typed:point {i32 3 4}
//@ expect(right): case:library 1
//@ expect(wrong): case:library 2
//@ xfail(wrong, x86_64 | arm64): events /library/ -- it expects the wrong number
//@ bpftrace: usdt:case:library { printf("%d\n", arg0); }
//@ output: 1
#include <stdio.h>

#include "typed.h"
#include "usdt.h"

void library(void);

void idle(void) { USDT(case, quiet); }

int main(void)
{
	struct { unsigned char tag; long long words[2]; } record = { 1, { -2, 3 } };
	char verb[] = "GET", bytes[] = "G";
	point where = { 3, 4 };

	idle();
	USDT(case, values, -SEVEN, 255u, verb, bytes, &record, stdout);
	TYPED_POINT(where);
	library();
	printf("traced: %d\n", USDT_IS_ACTIVE(case, values));
	return 0;
}
