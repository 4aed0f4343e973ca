// Probes that are at fault in something other than an operand. Each variant is one row.
//@ variants: control 7-arguments 9-arguments 13-arguments dead-site not-a-nop no-base
//@ variants: two-semaphores odd-semaphore read-only-semaphore semaphore-in-bss semaphore-on-a-shared-page
//@ flags(7-arguments): -DCOUNT=7
//@ flags(9-arguments): -DCOUNT=9
//@ flags(13-arguments): -DCOUNT=13
//@ flags(dead-site): -DDEAD_SITE
//@ flags(not-a-nop): -DNOT_A_NOP
//@ flags(no-base): -DNO_BASE
//@ flags(two-semaphores): -DSECTION=.probes -DOFFSET=0 -DTWO
//@ flags(odd-semaphore): -DSECTION=.probes -DOFFSET=1
//@ flags(read-only-semaphore): -DSECTION=.rodata -DOFFSET=0
//@ flags(semaphore-in-bss): -DSECTION=.bss -DOFFSET=0
//@ flags(semaphore-on-a-shared-page): -DSECTION=.probes -DOFFSET=0
//@ linker(semaphore-on-a-shared-page): lld
//@ tolerate: dead-site
//@ expect(7-arguments): conform:form 1 2 3 4 5 6 7
//@ expect(9-arguments): conform:form 1 2 3 4 5 6 7 8 9
//@ expect(13-arguments): conform:form 1 2 3 4 5 6 7 8 9 10 11 12 13
//@ expect(!7-arguments, !9-arguments, !13-arguments): conform:form 1
//@ expect(two-semaphores): conform:form 2
#include "note.h"

#define TEXT_(x) #x
#define TEXT(x) TEXT_(x)

#ifdef __x86_64__
#define ARGUMENT(n) "8@$" #n " "
#define REGISTER "8@%rax"
#define LOAD(n) "mov $" #n ", %eax\n"
#else
#define ARGUMENT(n) "8@" #n " "
#define REGISTER "8@x0"
#define LOAD(n) "mov x0, " #n "\n"
#endif

#define FORM(spec) ".asciz \"conform\", \"form\", \"" spec "\""
#define SITE(semaphore, spec) __asm__ volatile("3: nop\n" NOTE("3b", semaphore, FORM(spec)))

#define FIRST_7 ARGUMENT(1) ARGUMENT(2) ARGUMENT(3) ARGUMENT(4) ARGUMENT(5) ARGUMENT(6) ARGUMENT(7)
#define FIRST_9 FIRST_7 ARGUMENT(8) ARGUMENT(9)
#define FIRST_13 FIRST_9 ARGUMENT(10) ARGUMENT(11) ARGUMENT(12) ARGUMENT(13)
#define FIRST_(n) FIRST_##n
#define FIRST(n) FIRST_(n)

#ifdef SECTION
#define FLAGS(section) ".pushsection " section "\n"
__asm__(".pushsection .probes,\"aw\"\n.popsection\n" FLAGS(TEXT(SECTION)) ".balign 2\n.zero " TEXT(OFFSET) "\n"
	"first: .zero 2\nsecond: .zero 2\n.popsection");
extern volatile unsigned char first[2] __attribute__((visibility("hidden"))), second[2] __attribute__((visibility("hidden")));
#endif

int main(void)
{
#if defined(COUNT)
	SITE("0", FIRST(COUNT));
#elif defined(SECTION)
	if (first[0])
		SITE("first", ARGUMENT(1));
#ifdef TWO
	if (second[0])
		SITE("second", ARGUMENT(2));
#endif
#elif defined(NOT_A_NOP)
	/* As if the code had moved by one instruction, and its note had not. */
	__asm__ volatile(LOAD(99) "3: " LOAD(1) "nop\n" NOTE("3b", "0", FORM(REGISTER)));
#else
	SITE("0", ARGUMENT(1));
#ifdef DEAD_SITE
	__asm__ volatile(NOTE("0x11", "0", FORM(ARGUMENT(1))));
#endif
#endif
	return 0;
}
