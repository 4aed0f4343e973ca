#ifndef EXTENT_H
#define EXTENT_H

/* 16 bytes, which no tracer reads as one argument. */
struct extent {
	long offset;
	long length;
};

#endif
