#ifdef __i386__
#define USDT_ARCH_PAGE_BYTES_ 4096
#define USDT_ARCH_PAGE_ USDT_TEXT_(USDT_ARCH_PAGE_BYTES_)
#define USDT_ARCH_NO_RELOCATION_ "R_386_NONE"

/* That relocation has no addend here, so assemblers keep only its target's section. Each site of a
 * file therefore has a number, and one more relocation for each of its bits, into that bit's section. */
#define USDT_ARCH_KEEP_APART_ \
	".ifndef .Lusdt.sites\n.set .Lusdt.sites, 0\n.endif\n.set .Lusdt.sites, .Lusdt.sites + 1\n" \
	".irp bit,0,1,2,3,4,5,6,7,8,9,10,11,12,13,14,15,16,17,18,19\n.if (.Lusdt.sites >> \\bit) & 1\n" \
	".pushsection .bss.usdt.site.\\bit,\"aw?\",\"nobits\"\n7875: .zero 1\n.popsection\n" \
	".reloc 7872b, R_386_NONE, 7875b\n.endif\n.endr\n"
#ifdef __ASSEMBLER__
#define USDT_ARCH_KEEP_APART_STATEMENTS_ \
	.ifndef .Lusdt_sites; .Lusdt_sites = 0; .endif; .Lusdt_sites = .Lusdt_sites + 1; \
	.irp _usdt_bit,0,1,2,3,4,5,6,7,8,9,10,11,12,13,14,15,16,17,18,19; .if (.Lusdt_sites >> \_usdt_bit) & 1; \
	.pushsection ".bss.usdt.site.\_usdt_bit", "aw?", "nobits"; 7875: .space 1; .popsection; \
	USDT_SDT_RELOCATE_(7872b, 7875b) .endif; .endr;
#endif

/* With the block's address that makes five registers, and some functions have no more to give. */
#define USDT_ARCH_REGISTER_ARGUMENTS_ 4

/* Text in {a|b} is for {AT&T|Intel} syntax: under -masm=intel the compiler omits the % and $ that
 * tracers need, and clang drops any $ of ours, which is why that is written as 36. */
#define USDT_ARCH_SPELL_(value) \
	"{|.set .Lusdt.prefix, 36\n" \
	".irp name,eax,ebx,ecx,edx,esi,edi,ebp,esp\n.ifc \\name," value "\n.set .Lusdt.prefix, 37\n.endif\n.endr\n" \
	".byte .Lusdt.prefix\n}" \
	".ascii \"" value "\"\n"
#define USDT_ARCH_DISPLACED_(base, offset) offset ".ascii \"({|%%}" base ")\"\n"

#ifdef __PIC__
/* Only a call tells where the code is. Processors know that one to the next instruction has no return. */
#define USDT_ARCH_READ_(symbol) \
	"{|.att_syntax\n}call 7877f\n7877: popl {|%%}%0\nmovzwl " symbol " - 7877b({|%%}%0), {|%%}%0{|\n.intel_syntax noprefix}"
#define USDT_ARCH_READ_INTO_ "=r"
#else
#define USDT_ARCH_READ_(symbol) "{cmpw $0, " symbol "|cmp word ptr [" symbol "], 0}"
#define USDT_ARCH_READ_INTO_ "=@ccne"
#endif
#endif
