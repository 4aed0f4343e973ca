#if __INCLUDE_LEVEL__ && defined(__GNUC__)
#pragma GCC system_header
#endif

/* The name travels with the arguments, because C99 allows no empty `...`. */
#define USDT(group, ...) \
	USDT_NAMED_SITE_(USDT_IF_TESTED_, USDT_IMPLICIT_(group, USDT_FIRST_(__VA_ARGS__, ~)), group, __VA_ARGS__)
#define USDT_WITH_SEMA(group, ...) \
	USDT_NAMED_SITE_(USDT_PROVIDE_, USDT_IMPLICIT_(group, USDT_FIRST_(__VA_ARGS__, ~)), group, __VA_ARGS__)
#define USDT_WITH_EXPLICIT_SEMA(sema, group, ...) \
	USDT_NAMED_SITE_(USDT_REQUIRE_, USDT_EXPLICIT_(sema), group, __VA_ARGS__)
#define USDT_IS_ACTIVE(group, name) USDT_TEST_(USDT_IMPLICIT_(group, name))

struct usdt_sema {
	/* Tracers count in it, so test it for non-zero. */
	volatile unsigned short active;
};

#define USDT_SEMA(sema) USDT_JOIN_(usdt_sema_, sema)
#define USDT_SEMA_IS_ACTIVE(sema) (USDT_SEMA(sema).active != 0)
#define USDT_DECLARE_SEMA(sema) extern struct usdt_sema USDT_SEMA(sema) USDT_SYMBOL_(USDT_EXPLICIT_(sema))
#define USDT_DEFINE_SEMA(sema) \
	USDT_DECLARE_SEMA(sema); \
	struct usdt_sema USDT_SEMA(sema) USDT_IN_PROBES_ = { 0 }

/* Semaphore symbols, the same as usdt-sys uses in Rust. No identifier has a dot, so none collide. */
#define USDT_IMPLICIT_(group, name) "usdt.sema." USDT_TEXT_(group) "." USDT_TEXT_(name)
#define USDT_EXPLICIT_(sema) "usdt.sema." USDT_TEXT_(sema)

#define USDT_FIRST_(first, ...) first

/* Names go into assembly, so anything but an identifier must fail to compile. */
#define USDT_NAMED_SITE_(obtain, semaphore, group, ...) \
	do { \
		enum { \
			USDT_JOIN_(USDT_JOIN_(usdt_group_, group), _), \
			USDT_JOIN_(USDT_JOIN_(usdt_name_, USDT_FIRST_(__VA_ARGS__, ~)), _) \
		}; \
		USDT_SITE_(obtain, semaphore, USDT_TEXT_(group), USDT_TEXT_(USDT_FIRST_(__VA_ARGS__, ~)), "", __VA_ARGS__); \
	} while (0)
