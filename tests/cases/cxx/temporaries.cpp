// A temporary lives until the probe has fired.
//@ expect: temporaries:text "xxxxxxxxxxxxxxxxxxxxxxxx!" &{i32 5}
#include <string>

#include "usdt.h"

struct Scrubbed {
	volatile int value;

	const volatile int *address() const { return &value; }
	~Scrubbed() { value = -1; }
};

int main()
{
	volatile int five = 5;

	USDT(temporaries, text, (std::string(19 + five, 'x') + "!").c_str(), Scrubbed{ five }.address());
	return 0;
}
