typedef struct small { int16_t a; int16_t b; } small;
typedef struct pair { int64_t x; int64_t y; } pair;
typedef struct big { int64_t words[3]; } big;

provider old {
	/* Numbers of each width. */
	probe numbers(uint8_t byte, int32_t negative, uint64_t wide, bool flag, double real);
	probe text(string name, str path, bytes body, void *address);
	probe structs(small one, pair two, big three);
};
