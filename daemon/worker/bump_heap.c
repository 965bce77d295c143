#include "daemon/worker/bump_heap.h"

#include "proto/platform/resources.h"

#include <string.h>

enum {
    LARGE_BLOCK_SIZE = BUMP_CHUNK_SIZE / 2,
    HUGE_PAGE_SIZE = 2 << 20,
    CHUNKS_IN_HUGE_PAGE = HUGE_PAGE_SIZE / BUMP_CHUNK_SIZE,
};

bool bump_heap_init(struct bump_heap *heap)
{
    heap->start = resources_reserve(BUMP_HEAP_SIZE);
    heap->size = heap->start != NULL ? BUMP_HEAP_SIZE : 0;
    return heap->start != NULL;
}

/*
 * Rounds up to whole huge pages, so that a forked child never writes to a huge page that it shares
 * with the fork server, and never has to copy one.
 */
void bump_heap_skip(struct bump_heap *heap, size_t chunk_count)
{
    heap->touched_chunks = chunk_count + -chunk_count % CHUNKS_IN_HUGE_PAGE;
}

static char *take_untouched_chunks(struct bump_heap *heap, size_t count)
{
    if (count > heap->size / BUMP_CHUNK_SIZE - heap->touched_chunks)
        return NULL;
    char *first = heap->start + heap->touched_chunks * BUMP_CHUNK_SIZE;
    while (count-- > 0)
        heap->block_counts[heap->touched_chunks++] = 1;
    return first;
}

static char *take_chunk(struct bump_heap *heap)
{
    if (heap->free_count == 0)
        return take_untouched_chunks(heap, 1);
    const size_t chunk = heap->free_chunks[--heap->free_count];
    heap->block_counts[chunk] = 1;
    return memset(heap->start + chunk * BUMP_CHUNK_SIZE, 0, BUMP_CHUNK_SIZE);
}

void *bump_heap_allocate_in_new_chunk(struct bump_heap *heap, size_t size)
{
    if (size >= LARGE_BLOCK_SIZE)
        return heap->takes_large_blocks ? take_untouched_chunks(heap, size / BUMP_CHUNK_SIZE + 1)
                                        : NULL;
    if (heap->next != NULL)
        bump_heap_release(heap, heap->next - 1);
    heap->next = take_chunk(heap);
    heap->room = heap->next != NULL ? BUMP_CHUNK_SIZE : 0;
    if (heap->next == NULL)
        return NULL;
    heap->current_chunk = bump_heap_offset(heap, heap->next) / BUMP_CHUNK_SIZE;
    return bump_heap_cut(heap, size > 0 ? size : 1);
}
