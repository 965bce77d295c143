/*
 * A heap of zero-filled blocks for a compiler, which allocates millions of small, short-lived
 * blocks. Blocks are cut from a chunk in order, and the heap records only how many are in use in
 * each chunk. A chunk is reused once its count has fallen to zero, while it is still in the CPU's
 * cache. The heap is not thread-safe.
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

/* A zero-filled struct acts as a heap with no room until bump_heap_init() has succeeded. */
struct bump_heap {
    char *next; /* the unused part of the current chunk */
    size_t room;
    char *start;
    size_t size;
    bool takes_large_blocks; /* only the first chunk of a large block is ever reused */
    size_t current_chunk;
    size_t touched_chunks; /* later chunks are still the system's zero pages */
    size_t free_count;
    uint16_t free_chunks[BUMP_CHUNK_COUNT];
    uint16_t block_counts[BUMP_CHUNK_COUNT]; /* the current chunk's count is one too high */
};

/* Reserves the heap's addresses for the life of the process. Returns false if it cannot. */
bool bump_heap_init(struct bump_heap *heap);

/* Keeps an unused heap from ever handing out its first `chunk_count` chunks. */
void bump_heap_skip(struct bump_heap *heap, size_t chunk_count);

/* The slow path of bump_heap_allocate(), for when the current chunk has no room. */
void *bump_heap_allocate_in_new_chunk(struct bump_heap *heap, size_t size);

static inline size_t bump_heap_offset(const struct bump_heap *heap, const void *block)
{
    return (uintptr_t)block - (uintptr_t)heap->start;
}

static inline bool bump_heap_holds(const struct bump_heap *heap, const void *block)
{
    return bump_heap_offset(heap, block) < heap->size;
}

/* Cuts a block from the current chunk, which must have room for `size`. `size` must not be 0. */
static inline void *bump_heap_cut(struct bump_heap *heap, size_t size)
{
    const size_t rounded = (size + BUMP_ALIGNMENT - 1) & -(size_t)BUMP_ALIGNMENT;
    char *block = heap->next;
    heap->next += rounded;
    heap->room -= rounded;
    heap->block_counts[heap->current_chunk]++;
    return block;
}

/*
 * Returns a zero-filled block, or null if the block is large or the heap is full. The caller then
 * allocates elsewhere.
 */
static inline void *bump_heap_allocate(struct bump_heap *heap, size_t size)
{
    return size - 1 < heap->room ? bump_heap_cut(heap, size)
                                 : bump_heap_allocate_in_new_chunk(heap, size);
}

/* Releases a block, which must have come from this heap. */
static inline void bump_heap_release(struct bump_heap *heap, const void *block)
{
    const size_t chunk = bump_heap_offset(heap, block) / BUMP_CHUNK_SIZE;
    if (--heap->block_counts[chunk] == 0)
        heap->free_chunks[heap->free_count++] = (uint16_t)chunk;
}
