/* The macros of usdt.h in terms of <sys/sdt.h>, so that the same cases can try that header. Every
 * probe has a semaphore, defined weakly by whichever code names it. */
#pragma once
#if defined(_SYS_SDT_H) && !defined(_SDT_HAS_SEMAPHORES)
#define USDT_NEEDS_SEMAPHORES_ _Pragma("GCC error \"include usdt.h before sys/sdt.h, or its probes have no semaphores\"")
#else
#define USDT_NEEDS_SEMAPHORES_
#endif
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
		USDT_NEEDS_SEMAPHORES_ \
		USDT_DECLARE_(group##_##name##_semaphore); \
		group##_##name##_semaphore != 0; \
	})
