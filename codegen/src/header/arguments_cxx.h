#ifdef __cplusplus
extern "C++" {
namespace usdt_private_ {

template <unsigned long> struct usdt_word_of_ { typedef unsigned long usdt_is_; };
template <> struct usdt_word_of_<1> { typedef unsigned char usdt_is_; };
template <> struct usdt_word_of_<2> { typedef unsigned short usdt_is_; };
template <> struct usdt_word_of_<4> { typedef unsigned usdt_is_; };
template <> struct usdt_word_of_<8> { typedef __UINT64_TYPE__ usdt_is_; };

template <typename usdt_t_> struct usdt_argument_ : usdt_size_of_<usdt_t_> {
	static_assert(__is_trivially_copyable(usdt_t_),
		      "a tracer cannot read this class by value: pass its address, or members such as c_str()");

	typedef typename usdt_word_of_<sizeof(usdt_t_)>::usdt_is_ usdt_word_;
	static const bool usdt_fits_ = 8 % sizeof(usdt_t_) == 0;
	static const bool usdt_casts_ =
		usdt_fits_ && (usdt_sort_<usdt_t_>::usdt_is_integer_ || usdt_sort_<usdt_t_>::usdt_is_pointer_);

	/* A temporary, which lives to the end of the asm statement. */
	struct usdt_copy_ {
		usdt_t_ usdt_value_;
		__attribute__((__always_inline__)) explicit usdt_copy_(usdt_t_ usdt_x_) : usdt_value_(usdt_x_) {}
		__attribute__((__always_inline__)) explicit operator usdt_word_() const
		{
			usdt_word_ usdt_bits_ = usdt_word_(reinterpret_cast<unsigned long>(this));
			if (usdt_fits_)
				__builtin_memcpy(&usdt_bits_, this, usdt_fits_ ? sizeof(usdt_t_) : 1);
			return usdt_bits_;
		}
	};

	typedef typename usdt_if_<usdt_casts_, usdt_t_, usdt_copy_>::usdt_is_ usdt_carrier_;
};

}

/* Typed headers of the first release use these names. Beside such macros they never compiled. */
#if !defined(T) && !defined(size) && !defined(type) && !defined(value) && !defined(decay) && !defined(is_integer)
#include <type_traits>
namespace usdt_private_ {
template <typename usdt_t_> usdt_t_ decay(usdt_t_);
template <template <typename> class usdt_atomic_, typename usdt_t_>
auto decay(const usdt_atomic_<usdt_t_> &usdt_x_) -> decltype(usdt_decay_(usdt_x_));
template <typename usdt_t_> struct is_integer { static const bool value = usdt_sort_<usdt_t_>::usdt_is_integer_; };
}
#endif
}

#define USDT_TYPES_(n, x) \
	typedef ::usdt_private_::usdt_argument_<decltype(::usdt_private_::usdt_decay_(x))> usdt_type_##n##_; \
	USDT_DECLARE_PASSED_(n, typename usdt_type_##n##_::usdt_word_)
#define USDT_SIZE_(n) (usdt_type_##n##_::usdt_size_)
#define USDT_WORD_(n, x) \
	USDT_PASSED_(n, typename usdt_type_##n##_::usdt_word_(typename usdt_type_##n##_::usdt_carrier_(x)))
#endif
