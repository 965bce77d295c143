/*
 * A heap of zero-filled blocks for a compiler, which allocates millions of small, short-lived
 * blocks. The heap is divided into chunks. Blocks are taken from the current chunk in order, and
 * the heap records only how many blocks are in use in each chunk. A chunk is reused as soon as its
 * count has fallen to zero, when it is likely to be still in the CPU's cache. The heap is not
 * thread-safe.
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

/* The heap's state. Until bump_heap_init() succeeds, a zero-filled struct acts as a full heap. */
struct bump_heap {
    char *next; /* the start of the current chunk's unused part, which has `room` bytes */
    size_t room;
    char *start;
    size_t size;
    /*
     * Whether a block of half a chunk or more may get new chunks of its own. Only the first of
     * those chunks is ever reused.
     */
    bool takes_large_blocks;
    size_t current_chunk;
    /* Chunks from this index on have never been used, so they are still zero. */
    size_t touched_chunks;
    size_t free_count;
    uint16_t free_chunks[BUMP_CHUNK_COUNT];
    /*
     * The number of blocks in use in each chunk. The current chunk counts one extra, so that it is
     * not freed while it is current.
     */
    uint16_t block_counts[BUMP_CHUNK_COUNT];
};

/* Reserves the heap's addresses for the life of the process. Returns false if it cannot. */
bool bump_heap_init(struct bump_heap *heap);

/*
 * Keeps the heap from ever allocating from its first `chunk_count` chunks, in which a fork server
 * holds the symbol tables. Call this before the first allocation.
 */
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
 * Returns a zero-filled block. Returns null if the heap is full, or if a large block does not fit
 * in the current chunk and `takes_large_blocks` is false. The caller then allocates elsewhere.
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
