#if defined(__riscv) && defined(__LP64__) && __BYTE_ORDER__ == __ORDER_LITTLE_ENDIAN__
#define USDT_ARCH_PAGE_BYTES_ 4096
#define USDT_ARCH_PAGE_ USDT_TEXT_(USDT_ARCH_PAGE_BYTES_)
#define USDT_ARCH_NO_RELOCATION_ "R_RISCV_NONE"

/* gdb reads the constant -2^63, which is also the bits of -0.0, as one more than it is. */
#define USDT_ARCH_AVOIDS_LOWEST_

/* Older clangs may choose the register zero, which no tracer knows. */
#define USDT_ARCH_VALUE_(operand) \
	".ifc zero,%" operand "\n.ascii \"0\"\n.else\n.ascii \"%" operand "\"\n.endif\n"
#define USDT_ARCH_POINTEE_(operand) ".ascii \"0(%" operand ")\"\n"

#define USDT_ARCH_READ_(symbol) "7877: auipc %0, %%pcrel_hi(" symbol ")\nlhu %0, %%pcrel_lo(7877b)(%0)"
#define USDT_ARCH_READ_INTO_ "=r"
#endif
