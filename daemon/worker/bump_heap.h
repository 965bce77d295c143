/*
 * A heap of zero-filled blocks for a compiler, which makes millions of small, short-lived ones.
 * Blocks are cut from a chunk in order and only counted. A chunk is used again once its count has
 * fallen to zero, while it is still in the CPU's cache. For one thread only.
 */
#pragma once

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

enum {
    BUMP_ALIGNMENT = 16,
    BUMP_CHUNK_SIZE = 32 << 10,
    BUMP_HEAP_SIZE = 256 << 20,
    BUMP_CHUNK_COUNT = BUMP_HEAP_SIZE / BUMP_CHUNK_SIZE,
};

/* Until bump_heap_init() has succeeded, a zero-filled one is a heap with no room. */
struct bump_heap {
    char *next; /* the unused part of the current chunk */
    size_t room;
    char *start;
    size_t size;
    bool takes_large_blocks; /* of which only the first chunk is ever used again */
    size_t current_chunk;
    size_t touched_chunks; /* those after them are still the system's zero pages */
    size_t free_count;
    uint16_t free_chunks[BUMP_CHUNK_COUNT];
    uint16_t block_counts[BUMP_CHUNK_COUNT]; /* one more for the current chunk */
};

/* Reserves the heap's addresses for the life of the process. Returns false if it cannot. */
bool bump_heap_init(struct bump_heap *heap);

/* Keeps an unused heap from ever handing out its first `chunk_count` chunks. */
void bump_heap_skip(struct bump_heap *heap, size_t chunk_count);

/* The slow half of bump_heap_allocate(). */
void *bump_heap_allocate_in_new_chunk(struct bump_heap *heap, size_t size);

static inline size_t bump_heap_offset(const struct bump_heap *heap, const void *block)
{
    return (uintptr_t)block - (uintptr_t)heap->start;
}

static inline bool bump_heap_holds(const struct bump_heap *heap, const void *block)
{
    return bump_heap_offset(heap, block) < heap->size;
}

/* The current chunk must have room for `size`, which is not 0. */
static inline void *bump_heap_cut(struct bump_heap *heap, size_t size)
{
    const size_t rounded = (size + BUMP_ALIGNMENT - 1) & -(size_t)BUMP_ALIGNMENT;
    char *block = heap->next;
    heap->next += rounded;
    heap->room -= rounded;
    heap->block_counts[heap->current_chunk]++;
    return block;
}

/* Returns null if the block is large or the heap is full. The caller then allocates elsewhere. */
static inline void *bump_heap_allocate(struct bump_heap *heap, size_t size)
{
    return size - 1 < heap->room ? bump_heap_cut(heap, size)
                                 : bump_heap_allocate_in_new_chunk(heap, size);
}

/* The heap must hold the block. */
static inline void bump_heap_release(struct bump_heap *heap, const void *block)
{
    const size_t chunk = bump_heap_offset(heap, block) / BUMP_CHUNK_SIZE;
    if (--heap->block_counts[chunk] == 0)
        heap->free_chunks[heap->free_count++] = (uint16_t)chunk;
}
