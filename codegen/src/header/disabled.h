/* Arguments keep their side effects, so that the program behaves the same everywhere. */
#define USDT_MENTION_(n, x) (void)(x);
#define USDT_SITE_(obtain, semaphore, group, name, signature, ...) \
	do { \
		USDT_EACH_(USDT_MENTION_, USDT_MENTION_, __VA_ARGS__) \
	} while (0)
#define USDT_ASM_(...)
#define USDT_TEST_(symbol) (0 != 0)
#define USDT_SYMBOL_(symbol)
#define USDT_IN_PROBES_
