/* The macros of usdt.h in terms of <sys/sdt.h>, so that the same cases can try that header. Every
 * probe has a semaphore, defined weakly by whichever code names it. */
#pragma once
#define SDT_USE_VARIADIC 1
#define _SDT_HAS_SEMAPHORES 1
#ifdef USDT_ARG_CONSTRAINT
#define STAP_SDT_ARG_CONSTRAINT USDT_ARG_CONSTRAINT
#endif
#include <sys/sdt.h>

#define USDT_DECLARE_(symbol) \
	extern volatile unsigned short symbol __asm__(#symbol) __attribute__((visibility("hidden"))); \
	__asm__ __volatile__(".ifndef " #symbol "\n.pushsection .probes,\"awG\",%progbits," #symbol ",comdat\n" \
			     ".weak " #symbol "\n.hidden " #symbol "\n.balign 2\n" #symbol ": .zero 2\n.popsection\n.endif")

#define USDT(group, name, ...) \
	do { \
		USDT_DECLARE_(group##_##name##_semaphore); \
		STAP_PROBEV(group, name, ##__VA_ARGS__); \
	} while (0)
#define USDT_WITH_SEMA USDT
#define USDT_IS_ACTIVE(group, name) \
	({ \
		USDT_DECLARE_(group##_##name##_semaphore); \
		group##_##name##_semaphore != 0; \
	})
