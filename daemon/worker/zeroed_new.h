/* Replaces C++'s operator new with one that returns zero-filled memory. */
#pragma once

#include <stddef.h>

/*
 * Starts using the bump heap. Until then, every block comes from calloc(), where a sanitizer can
 * check it.
 */
void zeroed_new_init(void);

/*
 * Returns the number of allocations so far. A library that has its own operator new does not change
 * this count.
 */
size_t zeroed_new_call_count(void);

/* Counts one allocation. A function that replaces a library's own allocator calls this. */
void zeroed_new_count_call(void);
