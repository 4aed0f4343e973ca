/* The byte that gives an argument's kind in .note.usdt. These have a guard of their own, as the
 * header that has supplied the other private macros may be older than they are. */
#ifndef USDT_KIT_KINDS_
#define USDT_KIT_KINDS_
#define USDT_KIND_DECLARED_ ".byte 0\n"
#define USDT_KIND_U8_ ".byte 1\n"
#define USDT_KIND_U16_ ".byte 2\n"
#define USDT_KIND_U32_ ".byte 3\n"
#define USDT_KIND_U64_ ".byte 4\n"
#define USDT_KIND_USIZE_ ".byte 5\n"
#define USDT_KIND_I8_ ".byte 6\n"
#define USDT_KIND_I16_ ".byte 7\n"
#define USDT_KIND_I32_ ".byte 8\n"
#define USDT_KIND_I64_ ".byte 9\n"
#define USDT_KIND_ISIZE_ ".byte 10\n"
#define USDT_KIND_BOOL_ ".byte 11\n"
#define USDT_KIND_F32_ ".byte 13\n"
#define USDT_KIND_F64_ ".byte 14\n"
#define USDT_KIND_PTR_ ".byte 15\n"
#define USDT_KIND_CSTR_ ".byte 16\n"
#define USDT_KIND_BY_ADDRESS_ ".byte 18\n"
#define USDT_KIND_STR_ ".byte 130\n"
#define USDT_KIND_BYTES_ ".byte 131\n"
#define USDT_KIND_IN_HALVES_ ".byte 134\n"
#endif
