#if __INCLUDE_LEVEL__ && defined(__GNUC__)
#pragma GCC system_header
#endif

#define USDT_TEXT_(...) USDT_QUOTE_(__VA_ARGS__)
#define USDT_QUOTE_(...) #__VA_ARGS__
#define USDT_JOIN_(a, b) USDT_PASTE_(a, b)
#define USDT_PASTE_(a, b) a##b
