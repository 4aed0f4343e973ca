/* What USDT_NOTED_ is for a compiler, as statements of a .S file. Names are in quotes, where
 * the user's macros cannot reach them. So are the words that SystemTap's header does not use,
 * as the assembler takes the quotes off what it repeats. */
#define USDT_SDT_AS_IS_(...) .irp _usdt_statement, __VA_ARGS__; \_usdt_statement; .endr;
#define USDT_SDT_RELOCATE_(place, symbol) \
	.irp _usdt_directive, ".reloc"; \_usdt_directive place, BFD_RELOC_NONE, symbol; .endr;
#if __SIZEOF_POINTER__ == 8
#define USDT_SDT_ADDRESSES_ .8byte
#else
#define USDT_SDT_ADDRESSES_ .4byte
#endif

#define USDT_SDT_ONCE_(symbol, section, flags, group, alignment, length) \
	.ifndef symbol; .pushsection section, flags, "progbits", group, comdat; \
	.weak symbol; .hidden symbol; .balign alignment; symbol: .space length; .popsection; .endif;
#define USDT_SDT_KEEP_(statements) \
	.pushsection ".rodata.usdt.keep", "aR?", "progbits"; .balign 4; statements; .popsection;

#ifdef _SDT_HAS_SEMAPHORES
#define USDT_SDT_SYMBOL_(provider, name) USDT_SDT_SEMAPHORE_(provider, name)
#define USDT_SDT_OBTAIN_(symbol) \
	USDT_SDT_ONCE_("usdt.page", ".probes", "awRG", "usdt.page", USDT_ARCH_PAGE_BYTES_, 2) \
	.pushsection ".rodata.usdt.keep", "aR?", "progbits"; .balign 4; \
	7875: .4byte 0; USDT_SDT_RELOCATE_(7875b, symbol) .popsection;
#else
#define USDT_SDT_SYMBOL_(provider, name) 0
#define USDT_SDT_OBTAIN_(symbol)
#endif

#define USDT_SDT_ASSEMBLY_(provider, name, specs) \
	USDT_ARCH_STATEMENTS_ \
	.pushsection ".note.stapsdt", "?", "note"; \
	.balign 4; .4byte 8, 7874f - 7873f, 3; .asciz "stapsdt"; \
	7873: USDT_SDT_ADDRESSES_ 7872b, "_.stapsdt.base", USDT_SDT_SYMBOL_(provider, name); \
	.asciz USDT_TEXT_(provider), USDT_TEXT_(name); specs .asciz ""; \
	7874: .balign 4; .popsection; \
	USDT_SDT_ONCE_("_.stapsdt.base", ".stapsdt.base", "axG", ".stapsdt.base", 1, 1) \
	USDT_SDT_OBTAIN_(USDT_SDT_SYMBOL_(provider, name)) \
	USDT_SDT_KEEP_(USDT_ARCH_DISTANCE_ "_.stapsdt.base" - .) USDT_SDT_KEEP_(USDT_ARCH_DISTANCE_ 7872b - .) \
	.pushsection ".bss.usdt.site", "aw?", "nobits"; 7875: .space 1; .popsection; \
	USDT_SDT_RELOCATE_(7872b, 7875b) USDT_ARCH_KEEP_APART_STATEMENTS_

#define USDT_SDT_SPEC_(n, x) .ascii USDT_TEXT_(x);
#define USDT_SDT_NEXT_SPEC_(n, x) .ascii " "; USDT_SDT_SPEC_(n, x)
#define USDT_SDT_SITE_(provider, name, ...) \
	USDT_SDT_ASSEMBLY_(provider, name, USDT_EACH_(USDT_SDT_SPEC_, USDT_SDT_NEXT_SPEC_, __VA_ARGS__))
#define USDT_SDT_BY_HAND_(provider, name, ...) USDT_SDT_ASSEMBLY_(provider, name, .ascii USDT_TEXT_(__VA_ARGS__);)
