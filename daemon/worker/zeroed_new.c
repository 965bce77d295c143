/*
 * glslang reads heap that it never wrote, so a resident compiler's answer would depend on what it
 * compiled before. Zero fill gives the bytes of glslc run with MALLOC_PERTURB_=255. The operators
 * are defined by their symbols, so that the loader needs no C++ runtime of its own.
 */
#include "daemon/worker/zeroed_new.h"

#include "proto/message.h"

#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#ifdef USE_MIMALLOC
#include <mimalloc.h>

/*
 * Most of mimalloc's time goes in waiting for its next free block to reach the CPU's cache. A block
 * comes with the address of that one in its first word, so fetch it early; a wrong hint does no
 * harm. Large blocks are left to mimalloc, which knows when their pages are zero already.
 */
static void *allocate_zeroed(size_t size)
{
    if (size > MI_SMALL_SIZE_MAX)
        return mi_zalloc(size);
    void **block = mi_malloc_small(size < sizeof *block ? sizeof *block : size);
    if (block == NULL)
        return NULL;
    __builtin_prefetch(*block, 1);
    return memset(block, 0, size);
}

#define ALLOCATE(size) allocate_zeroed(size)
#define RELEASE(pointer) mi_free(pointer)
#else
#define ALLOCATE(size) calloc(1, size)
#define RELEASE(pointer) free(pointer)
#endif

#if __SIZEOF_SIZE_T__ == 8
#define SIZE_T "m"
#else
#define SIZE_T "j"
#endif

#define SYMBOL(name) __asm__(name) __attribute__((visibility("default")))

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

static size_t call_count;

size_t zeroed_new_call_count(void)
{
    return call_count;
}

void *new_object(size_t size)
{
    call_count++;
    void *pointer = ALLOCATE(size);
    if (pointer == NULL)
        _exit(WORKER_EXIT_NO_MEMORY);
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
    RELEASE(pointer);
}

void delete_array(void *pointer)
{
    RELEASE(pointer);
}

void delete_object_sized(void *pointer, size_t size)
{
    (void)size;
    RELEASE(pointer);
}

void delete_array_sized(void *pointer, size_t size)
{
    (void)size;
    RELEASE(pointer);
}
