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
