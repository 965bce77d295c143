/* C++'s operator new, made to return zero-filled memory. */
#pragma once

#include <stddef.h>

/* Until this is called, every block comes from calloc(), where a sanitizer can watch it. */
void zeroed_new_init(void);

/* A library with an operator new of its own leaves this as it is. */
size_t zeroed_new_call_count(void);

/* For a stand-in for a library's own allocator. */
void zeroed_new_count_call(void);
