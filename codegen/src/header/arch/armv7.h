#if defined(__ARMEL__) && defined(__ARM_ARCH_ISA_ARM) && __ARM_ARCH >= 7
#define USDT_ARCH_PAGE_BYTES_ 4096
#define USDT_ARCH_PAGE_ USDT_TEXT_(USDT_ARCH_PAGE_BYTES_)
#define USDT_ARCH_NO_RELOCATION_ "R_ARM_NONE"
#define USDT_ARCH_REGISTER_ARGUMENTS_ 6

/* The kernel probes only A32 instructions, so Thumb code changes to A32 for the site. An attribute
 * can make any function Thumb, so the assembler tells by the size of an instruction. The word is
 * `sub pc, pc, #3`, which goes on to the next instruction as Thumb. */
#define USDT_ARCH_STATEMENTS_ \
	7872: USDT_NOP; .if . - 7872b == 2; USDT_SDT_AS_IS_(".balign 4", "bx pc", "nop", ".arm") \
	7872: USDT_NOP; USDT_SDT_AS_IS_(".inst 0xe24ff003", ".thumb") .endif;
/* C has the same as a string, since quoting those tokens would expand the user's macros in them. */
#define USDT_ARCH_FOR_GAS_OR_(around, other) \
	".ifdef .gasversion.\n" around "7872: " USDT_TEXT_(USDT_NOP) "\n.if . - 7872b == 2\n.balign 4\nbx pc\nnop\n.arm\n" \
	"7872: " USDT_TEXT_(USDT_NOP) "\n.inst 0xe24ff003\n.thumb\n.endif\n" around ".else\n" other ".endif\n"

/* In inline assembly, LLVM knows sizes too late for .if, but not for .org, which here writes each
 * byte once in Thumb code and else not at all. Its own padding is wrong in a file of both modes. */
#define USDT_ARCH_BYTES_(count, bytes) ".irp byte," bytes "\n.org . + " count ", \\byte\n.endr\n"
/* In A32, `it` takes no room. LLVM goes back to the function's own mode after the statement. */
#define USDT_ARCH_SITE_ \
	USDT_ARCH_FOR_GAS_OR_("usdt_exchange\n", \
			      "7877: it al\n7878: .balignw 4, 0xbf00\n" \
			      USDT_ARCH_BYTES_("(7878b - 7877b) / 2", "0x78,0x47,0x00,0xbf") \
			      ".arm\nusdt_exchange\n7872: " USDT_TEXT_(USDT_NOP) "\nusdt_exchange\n" \
			      USDT_ARCH_BYTES_("(7878b - 7877b) / 2", "0x03,0xf0,0x4f,0xe2")) \
	".purgem usdt_exchange\n"
/* Within the user's statement LLVM cannot be made to go back. A Thumb site then lies between two
 * words, where the kernel refuses it. On a word, it would write an A32 breakpoint over it. */
#define USDT_ARCH_SITE_BY_HAND_ \
	USDT_ARCH_FOR_GAS_OR_("", ".balignw 4, 0xbf00\n" USDT_ARCH_BYTES_("(4 - (7878f - 7872f)) / 2", "0x00,0xbf") \
			      "7872: " USDT_TEXT_(USDT_NOP) "\n7878:\n")

/* libbpf knows the registers above r10 only as fp, ip and lr, and gdb takes none of those names. So
 * for the site, each changes places with a low one that the note does not name. */
#ifdef __clang__
#define USDT_ARCH_HIGH_ ".irp high,r11,r12,lr\n"
#else
#define USDT_ARCH_HIGH_ ".irp high,fp,ip,lr\n"
#endif
#define USDT_ARCH_LOW_ ".irp low,0,1,2,3,4,5,6,8,10\n"
/* .Lusdt.forREG is the number of the register that stands for REG, 14 until one is found, and 15 if none must. */
#define USDT_ARCH_PREPARE_(specs) \
	USDT_ARCH_LOW_ ".set .Lusdt.free\\low, 1\n.endr\n" USDT_ARCH_HIGH_ ".set .Lusdt.for\\high, 15\n.endr\n" \
	".macro usdt_slot " USDT_SLOT_PARAMETERS_ "\n.irp name,\\value,\\block\n" \
	USDT_ARCH_LOW_ ".ifc \\name,r\\low\n.set .Lusdt.free\\low, 0\n.endif\n.endr\n" \
	USDT_ARCH_HIGH_ ".ifc \\name,\\high\n.set .Lusdt.for\\high, 14\n.endif\n.endr\n" \
	".endr\n.endm\n" specs ".purgem usdt_slot\n" \
	".macro usdt_exchange\n" USDT_ARCH_HIGH_ USDT_ARCH_LOW_ \
	".if .Lusdt.free\\low * .Lusdt.for\\high == 14\n.set .Lusdt.free\\low, 0\n.set .Lusdt.for\\high, \\low\n.endif\n" \
	".if .Lusdt.for\\high == \\low\n" \
	"eor \\high, \\high, r\\low\neor r\\low, r\\low, \\high\neor \\high, \\high, r\\low\n" \
	".endif\n.endr\n.endr\n.endm\n"
#define USDT_ARCH_SPELL_(value) \
	".set .Lusdt.for, 15\n" USDT_ARCH_HIGH_ ".ifc \\high," value "\n.set .Lusdt.for, .Lusdt.for\\high\n.endif\n.endr\n" \
	".if .Lusdt.for == 15\n.ascii \"" value "\"\n.elseif .Lusdt.for == 10\n.ascii \"r10\"\n" \
	".else\n.byte 114, 48 + .Lusdt.for\n.endif\n"
#define USDT_ARCH_DISPLACED_(base, offset) \
	".ascii \"[\"\n" USDT_ARCH_SPELL_(base) ".ascii \", #\"\n" offset ".ascii \"]\"\n"

/* The user's statement can have no such exchange. gcc is kept from its frame pointer at least, and the
 * registers that clang names are parameters of a macro that renames them. */
#define USDT_ARCH_MEMORY_ "Q"
#ifdef __clang__
#define USDT_ARCH_TEMPLATE_(operand) [\%m[operand]]
#define USDT_ARCH_RENAMED_(text) \
	".macro usdt_renamed r0=r0,r1=r1,r2=r2,r3=r3,r4=r4,r5=r5,r6=r6,r7=r7,r8=r8,r9=r9,r10=r10,r11=r11,r12=ip,sp=sp,lr=lr\n" \
	text ".endm\nusdt_renamed\n.purgem usdt_renamed\n"
#endif

/* With a low register, pc is ahead of the `add` by the size of those two instructions in either mode. */
#define USDT_ARCH_READ_(symbol) \
	"movw %0, #:lower16:(" symbol " - 7877f)\nmovt %0, #:upper16:(" symbol " - 7877f)\n" \
	"add %0, pc\nldrh %0, [%0]\n7877:"
#define USDT_ARCH_READ_INTO_ "=l"
#endif
