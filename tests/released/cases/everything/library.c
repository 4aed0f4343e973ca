//@ library: static
#include "usdt.h"

void library(void) { USDT(case, library, 1); }
