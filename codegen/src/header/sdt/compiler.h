#ifdef _SDT_HAS_SEMAPHORES
#define USDT_SDT_SYMBOL_(provider, name) USDT_TEXT_(USDT_SDT_SEMAPHORE_(provider, name))
/* The user's semaphore keeps its visibility, so only an empty relocation can refer to it from the
 * retained section. */
#define USDT_SDT_OBTAIN_(symbol) \
	USDT_OWN_PAGE_ ".pushsection .rodata.usdt.keep,\"aR?\",\"progbits\"\n.balign 4\n7875: .4byte 0\n" \
	".reloc 7875b, " USDT_ARCH_NO_RELOCATION_ ", " symbol "\n.popsection\n"
/* The compiler does not read the note, and might drop the semaphore or take it for a constant. */
#define USDT_SDT_MENTION_(provider, name) __asm__ __volatile__("" : : "X"(&USDT_SDT_SEMAPHORE_(provider, name)));
#else
#define USDT_SDT_SYMBOL_(provider, name) "0"
#define USDT_SDT_OBTAIN_(symbol)
#define USDT_SDT_MENTION_(provider, name)
#endif

/* A name may be any tokens, such as a-b or "b". Quoted twice, it is a string for the assembler. */
#define USDT_SDT_STRING_(...) USDT_TEXT_(USDT_TEXT_(__VA_ARGS__))
#define USDT_SDT_NAMES_(provider, name) ".asciz " USDT_SDT_STRING_(provider) ", " USDT_SDT_STRING_(name) "\n"

#define USDT_SDT_SITE_(provider, name, ...) \
	do { \
		USDT_EACH_(USDT_TYPES_, USDT_TYPES_, __VA_ARGS__) \
		USDT_RESERVE_(__VA_ARGS__) \
		USDT_SDT_MENTION_(provider, name) \
		USDT_QUIET_ \
		__asm__ __volatile__ __inline__( \
			USDT_COMPILED_(USDT_SDT_OBTAIN_, USDT_SDT_SYMBOL_(provider, name), USDT_SDT_NAMES_(provider, name), \
				       USDT_EACH_(USDT_SPEC_, USDT_NEXT_SPEC_, __VA_ARGS__)) \
			: : USDT_EACH_(USDT_OPERAND_, USDT_NEXT_OPERAND_, __VA_ARGS__) \
			USDT_EACH_(USDT_BARRIER_, USDT_NOTHING_, __VA_ARGS__)); \
		USDT_LOUD_ \
	} while (0)

#define USDT_SDT_BY_HAND_(provider, name, ...) \
	"\n" USDT_NOTED_(USDT_ARCH_SITE_BY_HAND_, USDT_SDT_OBTAIN_, USDT_SDT_SYMBOL_(provider, name), \
			 USDT_SDT_NAMES_(provider, name) USDT_ARCH_RENAMED_(".ascii " USDT_SDT_STRING_(__VA_ARGS__) "\n"))

/* In the user's own asm statement there is no place for a declaration, and the size must still be a
 * constant without optimisation. */
#if !defined(__cplusplus)
#define USDT_SDT_TYPE_(x) __typeof__(USDT_IF_(USDT_IS_POINTER_(x), 0UL, USDT_DECAY_(x)))
#define USDT_SDT_SIGN_(type) __typeof__(USDT_IF_(USDT_IS_INTEGER_(type), *(type *)0, 0U))
#define USDT_SDT_SIZE_(x) \
	(((USDT_SDT_SIGN_(USDT_SDT_TYPE_(x)))-1 < 1 ? -1 : 1) * (int)sizeof(USDT_SDT_TYPE_(x)))
#elif __cplusplus < 201103L
#define USDT_SDT_SIZE_(x) USDT_SIZE_OF_TYPE_(__typeof__(::usdt_private_::usdt_decay_(x)))
#else
#define USDT_SDT_SIZE_(x) (::usdt_private_::usdt_size_of_<decltype(::usdt_private_::usdt_decay_(x))>::usdt_size_)
#endif

#define USDT_SDT_BITS_(n, x) \
	__extension__({ \
		USDT_TYPES_(n, x) \
		typedef char usdt_an_asm_operand_has_1_2_4_or_8_bytes_[8 % USDT_SIZE_(n) ? -1 : 1] __attribute__((__unused__)); \
		(__UINT64_TYPE__)USDT_WORD_(n, x); \
	})

/* The template can hold no choice. So each value is widened to a whole register or a constant, or
 * is in memory if no register holds 8 bytes. */
#ifndef USDT_ARCH_REGISTER_ARGUMENTS_
#define USDT_SDT_VALUE_(n, x) USDT_SLOT_CONSTRAINT_(USDT_EXTENDED_(USDT_SDT_SIZE_(x), USDT_SDT_BITS_(n, x)))
#elif defined(__cplusplus)
extern "C++" {
namespace usdt_private_ {
struct usdt_cell_ {
	__UINT64_TYPE__ usdt_bits_;
	__attribute__((__always_inline__)) explicit usdt_cell_(__UINT64_TYPE__ usdt_x_) : usdt_bits_(usdt_x_) {}
	/* Under -fpack-struct, gcc binds no reference to the field itself. */
	__attribute__((__always_inline__)) __UINT64_TYPE__ &usdt_place_()
	{
		return *static_cast<__UINT64_TYPE__ *>(static_cast<void *>(this));
	}
};
}
}
#define USDT_SDT_VALUE_(n, x) USDT_ARCH_MEMORY_(::usdt_private_::usdt_cell_(USDT_SDT_BITS_(n, x)).usdt_place_())
#else
#define USDT_SDT_VALUE_(n, x) USDT_ARCH_MEMORY_(*__extension__ &(__UINT64_TYPE__){ USDT_SDT_BITS_(n, x) })
#endif
#define USDT_SDT_OPERAND_(n, x) \
	[usdt_size##n##_] "n"(USDT_SLOT_SIZE_(USDT_SDT_SIZE_(x))), [usdt_value##n##_] USDT_SDT_VALUE_(n, x)
