/* Each of these is smaller on some 32-bit target, by its padding or by its pointers and words. */
typedef struct { uint32_t tag; uint64_t value; } tagged;
typedef struct { uint32_t before; uint64_t value; uint32_t after; } framed;
typedef struct { const void *start; size_t length; } span;
typedef struct { ssize_t ends[2]; } range;
typedef struct { int16_t low, high; } limits;
typedef struct { limits class; intptr_t type; } nested;
typedef struct { uint8_t red, green, blue; } colour;

provider demo {
	probe padding(tagged tagged_value, framed framed_value, int32_t last);
	probe words(span where, range within, int32_t last);
	probe nesting(nested both, colour shade, int32_t last);
};
