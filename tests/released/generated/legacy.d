provider legacy { probe tick(int count, char *label); };
