/* The same for C++ before 2011, which takes only arguments of 1, 2, 4 or 8 bytes. */
extern "C++" {
namespace usdt_private_ {

template <typename usdt_T_> usdt_T_ usdt_decay_(usdt_T_);

template <unsigned long> struct usdt_word_of_;
template <> struct usdt_word_of_<1> { typedef unsigned char usdt_type_; };
template <> struct usdt_word_of_<2> { typedef unsigned short usdt_type_; };
template <> struct usdt_word_of_<4> { typedef unsigned usdt_type_; };
template <> struct usdt_word_of_<8> { typedef __UINT64_TYPE__ usdt_type_; };

template <typename usdt_T_, bool = __is_enum(usdt_T_)> struct usdt_sign_of_ { enum { usdt_is_ = 1 }; };
template <typename usdt_T_> struct usdt_sign_of_<usdt_T_, true> : usdt_sign_of_<__underlying_type(usdt_T_)> {};
template <> struct usdt_sign_of_<char> { enum { usdt_is_ = char(-1) < 0 ? -1 : 1 }; };
template <> struct usdt_sign_of_<wchar_t> { enum { usdt_is_ = wchar_t(-1) < 0 ? -1 : 1 }; };
template <> struct usdt_sign_of_<signed char> { enum { usdt_is_ = -1 }; };
template <> struct usdt_sign_of_<short> { enum { usdt_is_ = -1 }; };
template <> struct usdt_sign_of_<int> { enum { usdt_is_ = -1 }; };
template <> struct usdt_sign_of_<long> { enum { usdt_is_ = -1 }; };
template <> struct usdt_sign_of_<long long> { enum { usdt_is_ = -1 }; };

template <typename usdt_T_>
__attribute__((__always_inline__)) inline typename usdt_word_of_<sizeof(usdt_T_)>::usdt_type_ usdt_word_for_(usdt_T_ usdt_value_)
{
	typename usdt_word_of_<sizeof(usdt_T_)>::usdt_type_ usdt_word_;
	__builtin_memcpy(&usdt_word_, &reinterpret_cast<const char &>(usdt_value_), sizeof(usdt_T_));
	return USDT_PASS_(~)(usdt_word_);
}

}
}

#define USDT_SIZE_OF_TYPE_(...) (int(::usdt_private_::usdt_sign_of_<__VA_ARGS__>::usdt_is_) * int(sizeof(__VA_ARGS__)))
#define USDT_TYPES_(n, x) typedef __typeof__(::usdt_private_::usdt_decay_(x)) usdt_type_##n##_;
#define USDT_SIZE_(n) USDT_SIZE_OF_TYPE_(usdt_type_##n##_)
#define USDT_WORD_(n, x) ::usdt_private_::usdt_word_for_(x)
