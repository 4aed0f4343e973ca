provider shop { probe sale(uint32_t count, string item); };
