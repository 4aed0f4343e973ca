/* On a 32-bit target, a struct with a field of 8 bytes is passed as it lies on 64-bit ones, so that
 * a probe has the same slots on both. Its pieces are copied into words of zeros, which stand for it.
 * This has a guard of its own, as the header that has supplied the typed macros may be older. */
#ifndef USDT_KIT_WIDENED_
#define USDT_KIT_WIDENED_

#ifdef USDT_ARCH_REGISTER_ARGUMENTS_
/* A piece is reached from the whole, as a cast of its own address would drop `volatile`. */
#define USDT_PIECE_AT_(whole, access) \
	((char const *)&whole + ((char const volatile *)(&whole access) - (char const volatile *)&whole))
/* Both such targets are little-endian, so a shorter value starts where the longer one would. */
#define USDT_PIECE_(n, offset, access) \
	__builtin_memcpy((__UINT8_TYPE__ *)&usdt_held_##n##_ + offset, USDT_PIECE_AT_(usdt_narrow_##n##_, access), \
			 sizeof usdt_narrow_##n##_ access);
#define USDT_SIGNED_PIECE_(n, offset, access) \
	usdt_held_##n##_.usdt_words_[offset / 8] = (__UINT64_TYPE__)(__INT64_TYPE__)(usdt_narrow_##n##_ access);
#define USDT_WIDENED_(n, type, x, message, words) \
	__extension__ typedef type usdt_given_##n##_; \
	USDT_ASSERT_(USDT_ACCEPTS_(usdt_given_##n##_, x), message); \
	usdt_given_##n##_ usdt_narrow_##n##_ = (x); \
	typedef struct { __UINT64_TYPE__ usdt_words_[words]; } usdt_wide_##n##_; \
	usdt_wide_##n##_ usdt_held_##n##_ = { { 0 } }; \
	__UINT64_TYPE__ usdt_words_##n##_[2] = { 0, 0 }; \
	USDT_DECLARED_(n, usdt_wide_##n##_, usdt_held_##n##_, message)
#else
#define USDT_PIECE_(n, offset, access)
#define USDT_SIGNED_PIECE_(n, offset, access)
#define USDT_WIDENED_(n, type, x, message, words) USDT_DECLARED_(n, type, x, message) USDT_SIZED_HOLD_(n, x)
#endif

#endif /* USDT_KIT_WIDENED_ */
