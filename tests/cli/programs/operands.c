/* Probes whose arguments bpftrace before 0.24 refuses or misreads as argN. */
#include "usdt.h"

#define TEXT(x) #x
/* A site with this very spec, after `setup`. */
#define SITE(name, setup, spec, ...)                                                      \
	__asm__ volatile(setup "\n1: nop\n.pushsection .note.stapsdt, \"\", \"note\"\n"   \
		".balign 4\n.4byte 8, 3f - 2f, 3\n.asciz \"stapsdt\"\n"                   \
		"2: .8byte 1b, _.stapsdt.base, 0\n.asciz \"a\", \"" TEXT(name) "\", \"" spec "\"\n" \
		"3: .balign 4\n.popsection" : : "r"(words), "r"(table), "r"(&record) : "memory", __VA_ARGS__)

struct { long pad; short member; } record;
int table[4];
long words[4];
__thread long own;

int main(int argc, char **argv)
{
	volatile signed char small = -7 * argc;
	volatile unsigned char byte = 200 * argc;
	USDT(a, many, -argc, 2L * argc, -3 * argc, 4, -5, 6, small, byte, -9, 10u * argc, (short)(-11 * argc), -1ul * argc);

	record.member = -21 * argc, table[2] = 31 * argc, own = 41 * argc, table[3] = 0x7f030201;
	words[0] = 3 * argc, words[1] = 4, words[2] = 5, words[3] = own;
#ifdef this_is_x86_64
	SITE(places, "mov $2, %%edx; mov $0x4142, %%eax", "-2@8+record(%%rip) -4@(%1,%%rdx,4) -8@%%fs:own@tpoff 1@%%ah 3@12(%1)", "rax", "rdx");
	SITE(wide, "movabs $0x3ff8000000000000, %%rax", "16@(%0) 24@(%0) 16@%%rax 8f@%%rax 4@$9", "rax");
	SITE(differs, "", "-4@$-1", "rax");
	SITE(differs, "", "4@$2 4@$3", "rax");
	/* These two lie at the same place in their pages. */
	SITE(twins, "jmp 4f; .balign 4096; 4: mov $5, %%eax; mov $0, %%edx", "4@%%eax 8f@%%xmm0", "rax", "rdx");
	SITE(twins, "jmp 4f; .balign 4096; 4: mov $0, %%eax; mov $6, %%edx", "8f@%%xmm0 4@%%edx", "rax", "rdx");
#else
	SITE(places, "mov x9, 2; mov x10, 65; adrp x11, record+8", "-2@[x11, #:lo12:record+8] -4@[%1, w9, sxtw 2] -8@[%0, #24] 1@w10 3@[%1, 12]", "x9", "x10", "x11");
	SITE(wide, "mov x9, 0x3ff8000000000000", "16@[%0] 24@[%0] 16@x9 8f@x9 4@9", "x9");
	SITE(differs, "", "-4@-1", "x9");
	SITE(differs, "", "4@2 4@3", "x9");
	SITE(twins, "b 4f; .balign 4096; 4: mov x9, 5; mov x10, 0", "4@x9 8f@d0", "x9", "x10");
	SITE(twins, "b 4f; .balign 4096; 4: mov x9, 0; mov x10, 6", "8f@d0 4@x10", "x9", "x10");
#endif
	return 0;
}
