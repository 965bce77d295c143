/* Replaces C++'s operator new with one that returns zero-filled memory. */
#pragma once

#include "daemon/worker/bump_heap.h"

/*
 * Starts using the bump heap. Until then, every block comes from calloc(), where a sanitizer can
 * check it.
 */
void zeroed_new_init(void);

/*
 * Returns how many allocations the worker's zero-filling allocator has made. If a call into a
 * library leaves this count unchanged, the library has its own operator new, and its heap is not
 * zero-filled.
 */
size_t zeroed_new_call_count(void);

/* Returns the bump heap, which on Windows the replacements for a DLL's allocator use too. */
struct bump_heap *zeroed_new_heap(void);

/* Counts one allocation. On Windows, the replacements for a DLL's allocator call this function. */
void zeroed_new_count_call(void);
