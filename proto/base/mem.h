/* Heap allocation. These functions end the process if memory runs out, so no caller checks. */
#pragma once

#include <stddef.h>

#define COUNT_OF(array) (sizeof(array) / sizeof((array)[0]))
#define MIN_OF(a, b) ((a) < (b) ? (a) : (b))
#define MAX_OF(a, b) ((a) > (b) ? (a) : (b))

/* Given a pointer to the `member` of a struct of `type`, returns a pointer to that struct. */
#define CONTAINER_OF(pointer, type, member) \
    ((type *)(void *)((char *)(pointer)-offsetof(type, member)))

/* Allocates one zero-filled object of `type`, which the caller releases with free(). */
#define MEM_NEW(type) ((type *)mem_zeroed(1, sizeof(type)))

/*
 * Checks a library's allocation. Ends the process if `pointer` is null, or else returns `pointer`.
 */
void *mem_check(void *pointer);

void *mem_zeroed(size_t count, size_t size);

/* Works as realloc() does. The added bytes are not initialised. */
void *mem_resize(void *pointer, size_t size);

/* Casts away const, for library functions that take `char *` but do not write through it. */
void *mem_unconst(const void *pointer);
