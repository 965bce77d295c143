/* Heap allocation. Running out of memory is fatal here, so no caller checks for it. */
#pragma once

#include <stddef.h>

#define COUNT_OF(array) (sizeof(array) / sizeof((array)[0]))
#define MIN_OF(a, b) ((a) < (b) ? (a) : (b))
#define MAX_OF(a, b) ((a) > (b) ? (a) : (b))

/* The struct of `type` whose `member` is at `pointer`. */
#define CONTAINER_OF(pointer, type, member) \
    ((type *)(void *)((char *)(pointer)-offsetof(type, member)))

/* One zero-filled `type`, to be released with free(). */
#define MEM_NEW(type) ((type *)mem_zeroed(1, sizeof(type)))

/* Returns `pointer`, which a library allocated, or ends the process if it is null. */
void *mem_check(void *pointer);

void *mem_zeroed(size_t count, size_t size);

/* As realloc(). New bytes are not initialised. */
void *mem_resize(void *pointer, size_t size);

/* For system and library calls that take `char *` and do not write through it. */
void *mem_unconst(const void *pointer);
