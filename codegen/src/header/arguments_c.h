/* For argument number n, USDT_TYPES_ declares what USDT_SIZE_ (negative if signed) and USDT_WORD_
 * need. The word is an integer of the argument's size or, if there is none, the address of a copy.
 * Integers pass through casts alone, so that constants stay constants without optimisation. */
#ifndef __cplusplus
#define USDT_IF_ __builtin_choose_expr
/* The comma turns arrays and functions into pointers, and gives bit-fields a type. */
#define USDT_DECAY_(x) ((void)0, (x))
#define USDT_CLASS_(type) __builtin_classify_type(*(type *)0)
#define USDT_IS_POINTER_(x) (__builtin_classify_type(USDT_DECAY_(x)) == 5)
/* int, char, enum, bool and _BitInt */
#define USDT_IS_INTEGER_(type) \
	((USDT_CLASS_(type) >= 1 && USDT_CLASS_(type) <= 4) || USDT_CLASS_(type) == 18)
#define USDT_FITS_(type) (8 % sizeof(type) == 0)

#define USDT_TYPES_(n, x) \
	__extension__ typedef __typeof__(USDT_IF_(USDT_IS_POINTER_(x), 0UL, USDT_DECAY_(x))) usdt_type_##n##_; \
	__extension__ typedef __typeof__(USDT_IF_(sizeof(usdt_type_##n##_) == 1, (unsigned char)0, \
			   USDT_IF_(sizeof(usdt_type_##n##_) == 2, (unsigned short)0, \
			   USDT_IF_(sizeof(usdt_type_##n##_) == 4, 0U, (__UINT64_TYPE__)0)))) usdt_word_##n##_; \
	__extension__ typedef union usdt_union_##n##_ { usdt_type_##n##_ usdt_value_; usdt_word_##n##_ usdt_bits_; } \
		usdt_copy_##n##_ __attribute__((__unused__)); \
	enum { usdt_is_integer_##n##_ = USDT_IS_INTEGER_(usdt_type_##n##_) }; \
	__extension__ typedef __typeof__(USDT_IF_(usdt_is_integer_##n##_, *(usdt_type_##n##_ *)0, 0U)) \
		usdt_sign_##n##_; \
	USDT_DECLARE_PASSED_(n, usdt_word_##n##_)

#define USDT_SIZE_(n) \
	(((usdt_sign_##n##_)-1 < (usdt_sign_##n##_)1 ? -1 : 1) * (int)sizeof(usdt_type_##n##_))

/* Every branch must compile for every type, hence the stand-ins for x in those not taken. */
#define USDT_COPY_(n, x) \
	(usdt_copy_##n##_){ .usdt_value_ = USDT_IF_(USDT_IS_POINTER_(x), 0UL, (x)) }
#define USDT_WORD_(n, x) \
	__extension__ USDT_IF_(!USDT_FITS_(usdt_type_##n##_), (unsigned long)&USDT_COPY_(n, x), \
		      USDT_PASSED_(n, USDT_IF_(!usdt_is_integer_##n##_, USDT_COPY_(n, x).usdt_bits_, \
			       (usdt_word_##n##_)USDT_IF_(usdt_is_integer_##n##_, (x), 0))))
#endif
