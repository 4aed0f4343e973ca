//@ expect: case:plain 1
#include "usdt.h"

int main(void) { USDT(case, plain, 1); }
