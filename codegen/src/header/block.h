/* The same where registers have 4 bytes, and are few. A value of 8 bytes, and each argument after
 * the first few, is stored in a block on the stack. Its cells have 8 bytes, as libbpf reads that
 * many whatever the size. An operand that is not needed is the constant 0, and takes no register. */
#ifdef USDT_ARCH_REGISTER_ARGUMENTS_
#define USDT_IS_STORED_(n, size) (n >= USDT_ARCH_REGISTER_ARGUMENTS_ || USDT_BYTES_(size) == 8)
#define USDT_CELLS_(n, size) (USDT_IS_STORED_(n, size) ? (USDT_BYTES_(size) + 7) / 8 : 0)
#define USDT_CELL_(n) (usdt_block_ + usdt_start_##n##_)

/* Argument n starts where the one before it ends. */
#define USDT_LAY_OUT_(n, cells) \
	enum { usdt_start_##n##_ = USDT_START_##n##_, usdt_end_##n##_ = usdt_start_##n##_ + (cells) }; \
	USDT_DECLARE_OPAQUE_(n)
#define USDT_BLOCK_(cells, is_used) \
	__extension__ __UINT64_TYPE__ usdt_block_[(cells) ? (unsigned)(cells) : 1] __attribute__((__unused__)); \
	unsigned long usdt_base_ __attribute__((__unused__)) = (is_used) ? (unsigned long)usdt_block_ : 0;

#define USDT_LAY_OUT_ONE_(n, x) USDT_LAY_OUT_(n, USDT_CELLS_(n, USDT_SIZE_(n)))
#define USDT_ADD_CELLS_(n, x) + USDT_CELLS_(n, USDT_SIZE_(n))
#define USDT_RESERVE_(...) \
	USDT_EACH_(USDT_LAY_OUT_ONE_, USDT_LAY_OUT_ONE_, __VA_ARGS__) \
	enum { usdt_cells_ = 0 USDT_EACH_(USDT_ADD_CELLS_, USDT_ADD_CELLS_, __VA_ARGS__) }; \
	USDT_BLOCK_(usdt_cells_ + 0, usdt_cells_ != 0)

/* The constraint has to allow the 0 of a stored argument, so a constant is hidden from it instead. */
#ifdef USDT_CONSTANTS_IN_REGISTERS
#define USDT_DECLARE_OPAQUE_(n) long usdt_opaque_##n##_ __attribute__((__unused__));
#define USDT_HELD_(n, word) \
	(usdt_opaque_##n##_ = word, __extension__({ __asm__("" : "+r"(usdt_opaque_##n##_)); usdt_opaque_##n##_; }))
#else
#define USDT_DECLARE_OPAQUE_(n)
#define USDT_HELD_(n, word) word
#endif

/* The word of a value with an odd size is its address. */
#define USDT_STORED_(n, size, word) \
	(*USDT_CELL_(n) = word, \
	 8 % (size) ? (void)__builtin_memcpy(USDT_CELL_(n), (void const *)(unsigned long)*USDT_CELL_(n), USDT_BYTES_(size)) : (void)0)

/* The block's address goes with the first argument, as a site that has none has no list to add it to. */
#define USDT_BLOCK_OPERAND_() , [usdt_block] "nr"(usdt_base_)
#define USDT_NO_OPERAND_()
#define USDT_AFTER_0_ ~, USDT_BLOCK_OPERAND_
#define USDT_SECOND_OF_(first, second, ...) second
#define USDT_SECOND_(...) USDT_SECOND_OF_(__VA_ARGS__)

/* The stores are among the operands, so that arguments keep their order and C++ its temporaries. */
#define USDT_SLOT_VALUE_(n, size, word) \
	[usdt_value##n] "nr"(USDT_IS_STORED_(n, size) ? (USDT_STORED_(n, size, word), 0L) : \
			     USDT_HELD_(n, USDT_EXTENDED_(size, word))) \
	USDT_SECOND_(USDT_AFTER_##n##_, USDT_NO_OPERAND_, ~)()

#define USDT_SLOT_PARAMETERS_ "number, size, value, block, verbatim"
#define USDT_SLOT_SPEC_(n, size) "usdt_slot " #n ", " size ", %[usdt_value" #n "], %[usdt_block]\n"
#define USDT_VERBATIM_SPEC_(n, operand) "usdt_slot " #n ", " USDT_SIZE_TEXT_(n) ", 0, 0, \"" operand "\"\n"
#define USDT_SEPARATOR_

/* The assembler lays the block out again, as an asm statement has too few operands to be told. */
#define USDT_OFFSET_DIGITS_ \
	".irp unit,1000000000,100000000,10000000,1000000,100000,10000,1000,100,10\n" \
	".if .Lusdt.offset / \\unit\n.byte 48 + .Lusdt.offset / \\unit %% 10\n.endif\n.endr\n" \
	".byte 48 + .Lusdt.offset %% 10\n"
#define USDT_ALL_SPECS_(specs) \
	".set .Lusdt.offset, 0\n.macro usdt_slot " USDT_SLOT_PARAMETERS_ "\n" \
	".set .Lusdt.bytes, \\size\n.if \\size < 0\n.set .Lusdt.bytes, -(\\size)\n.endif\n" \
	".if \\number\n.ascii \" \"\n.endif\n.ascii \"\\size@\"\n" \
	".ifnb \\verbatim\n.ascii \"\\verbatim\"\n" \
	".elseif (\\number >= " USDT_TEXT_(USDT_ARCH_REGISTER_ARGUMENTS_) ") + (.Lusdt.bytes == 8)\n" \
	USDT_ARCH_DISPLACED_("\\block", USDT_OFFSET_DIGITS_) \
	".set .Lusdt.offset, .Lusdt.offset + (.Lusdt.bytes + 7) / 8 * 8\n" \
	".elseif 8 %% .Lusdt.bytes\n" USDT_ARCH_DISPLACED_("\\value", ".ascii \"0\"\n") \
	".else\n" USDT_ARCH_SPELL_("\\value") ".endif\n.endm\n" \
	specs ".purgem usdt_slot\n"
#endif
