/* SPDX-License-Identifier: MIT OR Apache-2.0
 *
 * usdt.h: static tracepoints for C and C++. Written by `usdt header`; copy it into your project.
 *
 *   USDT(group, name, args...)             A probe: one nop, with up to 12 arguments.
 *   USDT_IS_ACTIVE(group, name)            Whether a tracer is attached to that probe.
 *   USDT_WITH_SEMA(group, name, args...)   A probe that has a semaphore even if nothing tests it.
 *
 *	if (USDT_IS_ACTIVE(db, query))
 *		USDT_WITH_SEMA(db, query, id, describe(query));
 *
 * Several probes can share a semaphore within one executable or shared library:
 *
 *   USDT_DEFINE_SEMA(sema);                Defines it, in one file.
 *   USDT_DECLARE_SEMA(sema);               Declares it in the others.
 *   USDT_WITH_EXPLICIT_SEMA(sema, group, name, args...)
 *   USDT_SEMA_IS_ACTIVE(sema)              Whether a tracer is attached to any of its probes.
 *   USDT_SEMA(sema)                        The `struct usdt_sema` itself.
 *
 * Each argument is evaluated once, traced or not, and keeps its size and sign. Arrays and functions
 * arrive as pointers; floats and structs of 1, 2, 4 or 8 bytes as their bits. Anything else is
 * copied to the stack and described in full, but bpftrace refuses it: pass its address.
 *
 * Settings, to define before this file is included:
 *
 *   USDT_DISABLE          Probes compile to nothing but their arguments' side effects, as they do on
 *                         every system but Linux on x86-64 and arm64.
 *   USDT_NOP              The instruction at each site. Default: nop
 *   USDT_ARG_CONSTRAINT   An asm constraint, such as nor, that leaves the place of each argument to
 *                         the compiler. It may choose one that tracers misread.
 *
 * Needs C99 or C++11, and gcc 9 with binutils 2.36, or clang 13. Names that end in _ are private.
 */

#ifndef USDT_KIT_H_
#define USDT_KIT_H_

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

#ifndef USDT_KIT_ENGINE_
#define USDT_KIT_ENGINE_

#if __INCLUDE_LEVEL__ && defined(__GNUC__)
#pragma GCC system_header
#endif

#define USDT_TEXT_(...) USDT_QUOTE_(__VA_ARGS__)
#define USDT_QUOTE_(...) #__VA_ARGS__
#define USDT_JOIN_(a, b) USDT_PASTE_(a, b)
#define USDT_PASTE_(a, b) a##b

/* USDT_EACH_(first, next, name, args...) is first(0, args[0]) next(1, args[1]) ... */
#define USDT_EACH_(first, next, ...) \
	USDT_JOIN_(USDT_EACH_, USDT_COUNT_(__VA_ARGS__))(first, next, __VA_ARGS__)
#define USDT_COUNT_(...) USDT_PICK_(__VA_ARGS__, TOO_MANY_, TOO_MANY_, TOO_MANY_, TOO_MANY_, TOO_MANY_, TOO_MANY_, TOO_MANY_, TOO_MANY_, TOO_MANY_, TOO_MANY_, TOO_MANY_, TOO_MANY_, 12_, 11_, 10_, 9_, 8_, 7_, 6_, 5_, 4_, 3_, 2_, 1_, 0_, ~)
#define USDT_PICK_(name, a0, a1, a2, a3, a4, a5, a6, a7, a8, a9, a10, a11, a12, a13, a14, a15, a16, a17, a18, a19, a20, a21, a22, a23, count, ...) count
#define USDT_EACH_0_(first, next, name)
#define USDT_EACH_1_(first, next, name, a0) first(0, a0)
#define USDT_EACH_2_(first, next, name, a0, a1) first(0, a0) next(1, a1)
#define USDT_EACH_3_(first, next, name, a0, a1, a2) first(0, a0) next(1, a1) next(2, a2)
#define USDT_EACH_4_(first, next, name, a0, a1, a2, a3) first(0, a0) next(1, a1) next(2, a2) next(3, a3)
#define USDT_EACH_5_(first, next, name, a0, a1, a2, a3, a4) first(0, a0) next(1, a1) next(2, a2) next(3, a3) next(4, a4)
#define USDT_EACH_6_(first, next, name, a0, a1, a2, a3, a4, a5) first(0, a0) next(1, a1) next(2, a2) next(3, a3) next(4, a4) next(5, a5)
#define USDT_EACH_7_(first, next, name, a0, a1, a2, a3, a4, a5, a6) first(0, a0) next(1, a1) next(2, a2) next(3, a3) next(4, a4) next(5, a5) next(6, a6)
#define USDT_EACH_8_(first, next, name, a0, a1, a2, a3, a4, a5, a6, a7) first(0, a0) next(1, a1) next(2, a2) next(3, a3) next(4, a4) next(5, a5) next(6, a6) next(7, a7)
#define USDT_EACH_9_(first, next, name, a0, a1, a2, a3, a4, a5, a6, a7, a8) first(0, a0) next(1, a1) next(2, a2) next(3, a3) next(4, a4) next(5, a5) next(6, a6) next(7, a7) next(8, a8)
#define USDT_EACH_10_(first, next, name, a0, a1, a2, a3, a4, a5, a6, a7, a8, a9) first(0, a0) next(1, a1) next(2, a2) next(3, a3) next(4, a4) next(5, a5) next(6, a6) next(7, a7) next(8, a8) next(9, a9)
#define USDT_EACH_11_(first, next, name, a0, a1, a2, a3, a4, a5, a6, a7, a8, a9, a10) first(0, a0) next(1, a1) next(2, a2) next(3, a3) next(4, a4) next(5, a5) next(6, a6) next(7, a7) next(8, a8) next(9, a9) next(10, a10)
#define USDT_EACH_12_(first, next, name, a0, a1, a2, a3, a4, a5, a6, a7, a8, a9, a10, a11) first(0, a0) next(1, a1) next(2, a2) next(3, a3) next(4, a4) next(5, a5) next(6, a6) next(7, a7) next(8, a8) next(9, a9) next(10, a10) next(11, a11)
#define USDT_EACH_TOO_MANY_(...) \
	_Pragma("GCC error \"a probe takes at most 12 arguments: pass a pointer to a struct\"")

#if defined(__linux__) && defined(__GNUC__) && defined(__LP64__) && !defined(USDT_DISABLE)

#ifdef __x86_64__
#define USDT_ARCH_PAGE_ "4096"
#define USDT_ARCH_NO_RELOCATION_ "R_X86_64_NONE"

/* Registers go by their 64-bit names, as gdb rejects %r8b. Text in {a|b} is for {AT&T|Intel}
 * syntax: under -masm=intel the compiler omits the % and $ that tracers need, and clang drops any
 * $ of ours, which is why that is written as 36. */
#define USDT_ARCH_VALUE_(operand) \
	"{|.set .Lusdt.is_register, 0\n" \
	".irp name,rax,rbx,rcx,rdx,rsi,rdi,rbp,rsp,r8,r9,r10,r11,r12,r13,r14,r15\n" \
	".ifc \\name,%q" operand "\n.set .Lusdt.is_register, 1\n.endif\n" \
	".endr\n" \
	".if .Lusdt.is_register\n.ascii \"%%\"\n.else\n.byte 36\n.endif\n}" \
	".ascii \"%q" operand "\"\n"
#define USDT_ARCH_POINTEE_(operand) ".ascii \"0({|%%}%q" operand ")\"\n"

#define USDT_ARCH_READ_(symbol) "{cmpw $0, " symbol "(%%rip)|cmp word ptr [rip + " symbol "], 0}"
#define USDT_ARCH_READ_INTO_ "=@ccne"
#endif

#ifdef __aarch64__
/* The largest page size that kernels use. */
#define USDT_ARCH_PAGE_ "65536"
#define USDT_ARCH_NO_RELOCATION_ "R_AARCH64_NONE"

/* gdb reads the constant -2^63, which is also the bits of -0.0, as one more than it is. */
#define USDT_ARCH_AVOIDS_LOWEST_

#define USDT_ARCH_VALUE_(operand) ".ascii \"%" operand "\"\n"
/* bpftrace 0.17 misreads [x0] without an offset. */
#define USDT_ARCH_POINTEE_(operand) ".ascii \"[%" operand ", 0]\"\n"

#define USDT_ARCH_READ_(symbol) "adrp %x0, " symbol "\nldrh %w0, [%x0, :lo12:" symbol "]"
#define USDT_ARCH_READ_INTO_ "=r"
#endif

#endif

#ifdef USDT_ARCH_PAGE_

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
	typedef __typeof__(USDT_IF_(sizeof(usdt_type_##n##_) == 1, (unsigned char)0, \
			   USDT_IF_(sizeof(usdt_type_##n##_) == 2, (unsigned short)0, \
			   USDT_IF_(sizeof(usdt_type_##n##_) == 4, 0U, 0UL)))) usdt_word_##n##_; \
	__extension__ typedef union { usdt_type_##n##_ usdt_value_; usdt_word_##n##_ usdt_bits_; } \
		usdt_copy_##n##_ __attribute__((__unused__)); \
	enum { usdt_is_integer_##n##_ = USDT_IS_INTEGER_(usdt_type_##n##_) }; \
	__extension__ typedef __typeof__(USDT_IF_(usdt_is_integer_##n##_, *(usdt_type_##n##_ *)0, 0U)) \
		usdt_sign_##n##_;

#define USDT_SIZE_(n) \
	(((usdt_sign_##n##_)-1 < (usdt_sign_##n##_)1 ? -1 : 1) * (int)sizeof(usdt_type_##n##_))

#ifdef USDT_ARCH_AVOIDS_LOWEST_
/* Gives a word back, but no longer as a constant if it is the lowest. */
#define USDT_PASSER_(name, type) \
	type name(type); \
	extern __inline__ __attribute__((__gnu_inline__, __always_inline__)) type name(type usdt_word_) \
	{ \
		if (__builtin_constant_p(usdt_word_) && usdt_word_ && !((unsigned long)usdt_word_ << 1)) \
			__asm__("" : "+r"(usdt_word_)); \
		return usdt_word_; \
	}
USDT_PASSER_(usdt_pass_1_, unsigned char)
USDT_PASSER_(usdt_pass_2_, unsigned short)
USDT_PASSER_(usdt_pass_4_, unsigned)
USDT_PASSER_(usdt_pass_8_, unsigned long)
#define USDT_PASS_(type) \
	USDT_IF_(sizeof(type) == 1, usdt_pass_1_, USDT_IF_(sizeof(type) == 2, usdt_pass_2_, \
		 USDT_IF_(sizeof(type) == 4, usdt_pass_4_, usdt_pass_8_)))
#else
#define USDT_PASS_(type)
#endif

/* Every branch must compile for every type, hence the stand-ins for x in those not taken. */
#define USDT_COPY_(n, x) \
	(usdt_copy_##n##_){ .usdt_value_ = USDT_IF_(USDT_IS_POINTER_(x), 0UL, (x)) }
#define USDT_WORD_(n, x) \
	__extension__ USDT_IF_(!USDT_FITS_(usdt_type_##n##_), &USDT_COPY_(n, x), \
		      USDT_PASS_(usdt_word_##n##_)(USDT_IF_(!usdt_is_integer_##n##_, USDT_COPY_(n, x).usdt_bits_, \
			       (usdt_word_##n##_)USDT_IF_(usdt_is_integer_##n##_, (x), 0))))
#endif

#ifdef __cplusplus
extern "C++" {
#include <type_traits>

namespace usdt_private_ {

/* By value, so that arrays and functions become pointers and bit-fields are accepted. */
template <typename T> T decay(T);
/* A std::atomic stands for its value. */
template <template <typename> class Atomic, typename T>
auto decay(const Atomic<T> &atomic) -> decltype(atomic.is_lock_free(), atomic.load());

template <unsigned long Size> struct word_of { typedef unsigned long type; };
template <> struct word_of<1> { typedef unsigned char type; };
template <> struct word_of<2> { typedef unsigned short type; };
template <> struct word_of<4> { typedef unsigned type; };

/* std::is_integral and std::is_signed deny __int128 under a strict -std. */
template <typename T> struct is_integer {
	static const bool value = std::is_enum<T>::value ||
		(std::is_convertible<T, long>::value && !std::is_floating_point<T>::value &&
		 !std::is_class<T>::value && !std::is_union<T>::value);
};

template <typename T, bool = is_integer<T>::value, bool = std::is_enum<T>::value>
struct is_signed : std::false_type {};
template <typename T>
struct is_signed<T, true, false> : std::integral_constant<bool, (T(-1) < T(1))> {};
template <typename T>
struct is_signed<T, true, true> : is_signed<typename std::underlying_type<T>::type> {};

/* Gives a word back, but no longer as a constant if it is the lowest. */
template <typename Word> __attribute__((__always_inline__)) inline Word pass(Word usdt_word_)
{
	if (__builtin_constant_p(usdt_word_) && usdt_word_ && !((usdt_word_ + 0UL) << 1))
		__asm__("" : "+r"(usdt_word_));
	return usdt_word_;
}

template <typename T> struct argument {
	static_assert(__is_trivially_copyable(T),
		      "a tracer cannot read this class by value: pass its address, or members such as c_str()");

	typedef typename word_of<sizeof(T)>::type word;
	static const bool fits = 8 % sizeof(T) == 0;
	static const bool casts = fits && (is_integer<T>::value || std::is_pointer<T>::value ||
					   std::is_same<T, decltype(nullptr)>::value);
	static const int size = (is_signed<T>::value ? -1 : 1) * int(sizeof(T));

	/* A temporary, which lives to the end of the asm statement. */
	struct copy {
		T value;
		__attribute__((__always_inline__)) explicit copy(T original) : value(original) {}
		__attribute__((__always_inline__)) explicit operator word() const
		{
			word result = word(reinterpret_cast<unsigned long>(this));
			if (fits)
				__builtin_memcpy(&result, this, fits ? sizeof(T) : 1);
			return result;
		}
	};

	typedef typename std::conditional<casts, T, copy>::type carrier;
};

}
}

#define USDT_TYPES_(n, x) \
	typedef ::usdt_private_::argument<decltype(::usdt_private_::decay(x))> usdt_type_##n##_;
#define USDT_SIZE_(n) (usdt_type_##n##_::size)
#ifdef USDT_ARCH_AVOIDS_LOWEST_
#define USDT_PASS_(type) ::usdt_private_::pass
#else
#define USDT_PASS_(type)
#endif
#define USDT_WORD_(n, x) \
	USDT_PASS_(~)(typename usdt_type_##n##_::word(typename usdt_type_##n##_::carrier(x)))
#endif

#ifndef USDT_NOP
#define USDT_NOP nop
#endif

#ifdef USDT_ARG_CONSTRAINT
#define USDT_PLACE_(n) ".ascii \"%[value" #n "]\"\n"
#define USDT_VALUE_(n, x) USDT_TEXT_(USDT_ARG_CONSTRAINT)(x)
#else
/* Only registers and constants: tracers misread or refuse many memory operands. */
#define USDT_PLACE_(n) \
	".if 8 / %c[size" #n "] * %c[size" #n "] == 8\n" USDT_ARCH_VALUE_("[value" #n "]") \
	".else\n" USDT_ARCH_POINTEE_("[value" #n "]") ".endif\n"
#define USDT_VALUE_(n, x) "nr"(USDT_WORD_(n, x))
#endif

#define USDT_SPEC_(n, x) ".ascii \"%c[size" #n "]@\"\n" USDT_PLACE_(n)
#define USDT_SPACE_ ".ascii \" \"\n"
#define USDT_NEXT_SPEC_(n, x) USDT_SPACE_ USDT_SPEC_(n, x)
#define USDT_OPERAND_(n, x) [size##n] "n"(USDT_SIZE_(n)), [value##n] USDT_VALUE_(n, x)
#define USDT_NEXT_OPERAND_(n, x) , USDT_OPERAND_(n, x)
/* A tracer may follow any argument as a pointer, so pending stores must happen first. */
#define USDT_BARRIER_(n, x) : "memory"
#define USDT_NOTHING_(n, x)

/* Defines a symbol once in the linked file, however many objects ask for it. */
#define USDT_ONCE_(symbol, section, flags, group, alignment, size) \
	".ifndef " symbol "\n" \
	".pushsection " section ",\"" flags "G\",%%progbits," group ",comdat\n" \
	".weak " symbol "\n.hidden " symbol "\n.balign " alignment "\n" \
	symbol ": .zero " size "\n.size " symbol ", " size "\n" \
	".popsection\n.endif\n"

/* A reference from a retained section. Without one, a linker that drops unused sections leaves the
 * note behind with a junk address. */
#define USDT_KEEP_(symbol) \
	".pushsection .rodata.usdt.keep,\"aR?\",%%progbits\n" \
	".balign 4\n7875: .4byte " symbol " - .\n.popsection\n"

/* The kernel counts in the first writable mapping of the semaphore's file page. If .probes shared
 * a page with the end of RELRO, as it can under lld, that would be the wrong one. */
#define USDT_OWN_PAGE_ USDT_ONCE_("usdt.page", ".probes", "awR", "usdt.page", USDT_ARCH_PAGE_, "2")

/* The ways in which a site comes by its semaphore. An undefined weak symbol is 0: none. */
#define USDT_IF_TESTED_(symbol) ".weak " symbol "\n.hidden " symbol "\n"
#define USDT_PROVIDE_(symbol) USDT_OWN_PAGE_ USDT_ONCE_(symbol, ".probes", "awR", symbol, "2", "2")
#define USDT_PROVIDE_AND_KEEP_(symbol) USDT_PROVIDE_(symbol) USDT_KEEP_(symbol)
#define USDT_REQUIRE_(symbol) USDT_OWN_PAGE_ ".hidden " symbol "\n" USDT_KEEP_(symbol)

/* "?" puts the note in the group of an inline function, so that the two are discarded together.
 * The empty relocation stops a linker from folding functions that differ only in their probes. */
#define USDT_ASSEMBLY_(obtain, semaphore, group, name, specs) \
	"7872: " USDT_TEXT_(USDT_NOP) "\n" \
	".pushsection .note.stapsdt,\"?\",%%note\n" \
	".balign 4\n.4byte 8, 7874f - 7873f, 3\n.asciz \"stapsdt\"\n" \
	"7873: .8byte 7872b, _.stapsdt.base, " semaphore "\n" \
	".asciz \"" group "\", \"" name "\"\n" specs ".byte 0\n" \
	"7874: .balign 4\n.popsection\n" \
	USDT_ONCE_("_.stapsdt.base", ".stapsdt.base", "a", ".stapsdt.base", "1", "1") \
	obtain(semaphore) USDT_KEEP_("_.stapsdt.base") USDT_KEEP_("7872b") \
	".reloc 7872b, " USDT_ARCH_NO_RELOCATION_ ", 7875b\n"

#ifdef __clang__
/* The size in the spec governs, so naming a wider register is harmless. */
#define USDT_QUIET_ \
	_Pragma("clang diagnostic push") \
	_Pragma("clang diagnostic ignored \"-Wasm-operand-widths\"") \
	_Pragma("clang diagnostic ignored \"-Woverlength-strings\"")
#define USDT_LOUD_ _Pragma("clang diagnostic pop")
#else
#define USDT_QUIET_
#define USDT_LOUD_
#endif

/* `inline` tells the inliner that all this text is one instruction. The rest is the inputs. */
#define USDT_ASM_(obtain, semaphore, group, name, specs, signature, ...) \
	USDT_QUIET_ \
	__asm__ __volatile__ __inline__(USDT_ASSEMBLY_(obtain, semaphore, group, name, specs) signature \
					: : __VA_ARGS__); \
	USDT_LOUD_

/* The first of the rest is not an argument. */
#define USDT_SITE_(obtain, semaphore, group, name, signature, ...) \
	do { \
		USDT_EACH_(USDT_TYPES_, USDT_TYPES_, __VA_ARGS__) \
		USDT_ASM_(obtain, semaphore, group, name, USDT_EACH_(USDT_SPEC_, USDT_NEXT_SPEC_, __VA_ARGS__), \
			  signature, USDT_EACH_(USDT_OPERAND_, USDT_NEXT_OPERAND_, __VA_ARGS__) \
			  USDT_EACH_(USDT_BARRIER_, USDT_NOTHING_, __VA_ARGS__)) \
	} while (0)

/* The note with the names and types of the site just written. */
#define USDT_SIGNATURE_(entries) \
	".pushsection .note.usdt,\"?\",%%note\n" \
	".balign 4\n.4byte 5, 7874f - 7873f, 1\n.asciz \"usdt\"\n.balign 4\n" \
	"7873: .8byte 7872b\n" entries "7874: .balign 4\n.popsection\n"

/* The test defines the semaphore too, since every site of its probe may be optimised away. */
#define USDT_TEST_(symbol) \
	(__builtin_expect(__extension__({ \
		unsigned usdt_count_; \
		__asm__ __volatile__ __inline__(USDT_PROVIDE_(symbol) USDT_ARCH_READ_(symbol) \
						: USDT_ARCH_READ_INTO_(usdt_count_)); \
		usdt_count_ != 0; \
	}), 0) != 0)

/* Hidden, because a note can only name a semaphore in its own file. */
#define USDT_SYMBOL_(symbol) __asm__(symbol) __attribute__((__visibility__("hidden")))
#define USDT_IN_PROBES_ __attribute__((__section__(".probes"), __used__))

#else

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

#endif
#endif /* USDT_KIT_ENGINE_ */
#endif
