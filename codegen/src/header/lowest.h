/* USDT_PASS_(type)(word) gives a word back, but no longer as a constant if it is the lowest. It is no
 * function, as one for another processor, by its `target` attribute, could not inline it.
 *
 * USDT_PASSED_ is the same for a word that comes from the user's expression. That stays out of the
 * braces, so that its temporaries live to the end of the asm statement. */
#ifdef USDT_ARCH_AVOIDS_LOWEST_
#define USDT_NOT_LOWEST_(word) \
	__extension__({ \
		__typeof__(word) usdt_passing_ = word; \
		if (__builtin_constant_p(usdt_passing_) && usdt_passing_ && !((usdt_passing_ + 0UL) << 1)) \
			__asm__("" : "+r"(usdt_passing_)); \
		usdt_passing_; \
	})
#define USDT_PASS_(type) USDT_NOT_LOWEST_
#define USDT_DECLARE_PASSED_(n, type) type usdt_passed_##n##_ __attribute__((__unused__));
#define USDT_PASSED_(n, word) (usdt_passed_##n##_ = word, USDT_NOT_LOWEST_(usdt_passed_##n##_))
#else
#define USDT_PASS_(type)
#define USDT_DECLARE_PASSED_(n, type)
#define USDT_PASSED_(n, word) (word)
#endif
