/*
 * glslang reads heap memory that it never wrote, so a resident compiler's result would depend on
 * what it compiled before. Zero-filled memory gives the same output as glslc run with
 * MALLOC_PERTURB_=255.
 *
 * The operators are defined in C by their mangled symbols, so that shaderd-loader needs no C++
 * runtime of its own.
 */
#include "daemon/worker/zeroed_new.h"

#include "proto/message.h"

#include <stdlib.h>

static struct bump_heap heap;
static size_t call_count;

void zeroed_new_init(void)
{
    bump_heap_init(&heap);
}

struct bump_heap *zeroed_new_heap(void)
{
    return &heap;
}

void zeroed_new_count_call(void)
{
    call_count++;
}

size_t zeroed_new_call_count(void)
{
    return call_count;
}

/*
 * When shaderd is built with MSVC, the shader compiler is always a DLL, whose operators cannot be
 * replaced in this way. See windows/library.c.
 */
#ifndef _MSC_VER

#if defined(_WIN64)
#define SIZE_T "y"
#elif __SIZEOF_SIZE_T__ == 8
#define SIZE_T "m"
#else
#define SIZE_T "j"
#endif

/* Mach-O starts each symbol with one more underscore. */
#ifdef __APPLE__
#define SYMBOL_PREFIX "_"
#else
#define SYMBOL_PREFIX ""
#endif

#define SYMBOL(name) __asm__(SYMBOL_PREFIX name) __attribute__((visibility("default")))

struct cxx_nothrow;

void *new_object(size_t size) SYMBOL("_Znw" SIZE_T);
void *new_array(size_t size) SYMBOL("_Zna" SIZE_T);
void *new_object_nothrow(size_t size, const struct cxx_nothrow *tag)
    SYMBOL("_Znw" SIZE_T "RKSt9nothrow_t");
void *new_array_nothrow(size_t size, const struct cxx_nothrow *tag)
    SYMBOL("_Zna" SIZE_T "RKSt9nothrow_t");
void delete_object(void *pointer) SYMBOL("_ZdlPv");
void delete_array(void *pointer) SYMBOL("_ZdaPv");
void delete_object_sized(void *pointer, size_t size) SYMBOL("_ZdlPv" SIZE_T);
void delete_array_sized(void *pointer, size_t size) SYMBOL("_ZdaPv" SIZE_T);

void *new_object(size_t size)
{
    call_count++;
    void *pointer = bump_heap_allocate(&heap, size);
    if (pointer == NULL)
        pointer = calloc(1, size);
    if (pointer == NULL)
        _Exit(WORKER_EXIT_NO_MEMORY);
    return pointer;
}

void *new_array(size_t size)
{
    return new_object(size);
}

void *new_object_nothrow(size_t size, const struct cxx_nothrow *tag)
{
    (void)tag;
    return new_object(size);
}

void *new_array_nothrow(size_t size, const struct cxx_nothrow *tag)
{
    (void)tag;
    return new_object(size);
}

void delete_object(void *pointer)
{
    if (bump_heap_holds(&heap, pointer))
        bump_heap_release(&heap, pointer);
    else
        free(pointer);
}

void delete_array(void *pointer)
{
    delete_object(pointer);
}

void delete_object_sized(void *pointer, size_t size)
{
    (void)size;
    delete_object(pointer);
}

void delete_array_sized(void *pointer, size_t size)
{
    (void)size;
    delete_object(pointer);
}

#endif
