#include "proto/base/mem.h"

#include <stdio.h>
#include <stdlib.h>

void *mem_check(void *pointer)
{
    if (pointer == NULL) {
        fputs("shaderd: out of memory\n", stderr);
        abort();
    }
    return pointer;
}

void *mem_zeroed(size_t count, size_t size)
{
    return mem_check(calloc(MAX_OF(count, 1), MAX_OF(size, 1)));
}

void *mem_resize(void *pointer, size_t size)
{
    return mem_check(realloc(pointer, MAX_OF(size, 1)));
}

void *mem_unconst(const void *pointer)
{
    const union {
        const void *in;
        void *out;
    } cast = {.in = pointer};
    return cast.out;
}
