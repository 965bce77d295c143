#include "proto/base/arena.h"

#include "proto/base/mem.h"

#include <stdalign.h>
#include <stdlib.h>
#include <string.h>

/*
 * A build with a sanitizer sets the block size to 0. Each allocation then has a heap block of its
 * own, so that the sanitizer sees an overrun.
 */
#ifndef ARENA_BLOCK_SIZE
#define ARENA_BLOCK_SIZE 4000
#endif

struct arena_block {
    struct arena_block *next;
    size_t size;
    alignas(max_align_t) char bytes[];
};

void *arena_alloc(struct arena *arena, size_t size)
{
    struct arena_block *first = arena->blocks;
    const size_t start = (arena->used + alignof(max_align_t) - 1) & ~(alignof(max_align_t) - 1);
    if (first != NULL && start <= first->size && size <= first->size - start) {
        arena->used = start + size;
        return first->bytes + start;
    }

    const size_t block_size = size < (size_t)ARENA_BLOCK_SIZE + 1 ? ARENA_BLOCK_SIZE : size;
    struct arena_block *block = mem_resize(NULL, sizeof *block + block_size);
    block->size = block_size;
    if (first != NULL && block_size == size) {
        /* The new block is already full, so later allocations keep using the first block. */
        block->next = first->next;
        first->next = block;
    } else {
        block->next = first;
        *arena = (struct arena){.blocks = block, .used = size};
    }
    return block->bytes;
}

void *arena_zeroed(struct arena *arena, size_t count, size_t size)
{
    return memset(arena_alloc(arena, count * size), 0, count * size);
}

void *arena_grow(struct arena *arena, void *items, size_t count, size_t *capacity, size_t size)
{
    if (count < *capacity)
        return items;
    *capacity = count * 2 + 4;
    void *grown = arena_alloc(arena, *capacity * size);
    return count > 0 ? memcpy(grown, items, count * size) : grown;
}

struct slice arena_copy(struct arena *arena, struct slice bytes)
{
    char *copy = arena_alloc(arena, bytes.size + 1);
    if (bytes.size > 0)
        memcpy(copy, bytes.data, bytes.size);
    copy[bytes.size] = '\0';
    return (struct slice){copy, bytes.size};
}

const char *arena_text(struct arena *arena, const char *text)
{
    return arena_copy(arena, slice_of(text)).data;
}

const char *arena_printf(struct arena *arena, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    const char *text = arena_vprintf(arena, format, arguments);
    va_end(arguments);
    return text;
}

const char *arena_vprintf(struct arena *arena, const char *format, va_list arguments)
{
    struct buf text = {0};
    buf_vprintf(&text, format, arguments);
    return arena_take(arena, &text).data;
}

struct slice arena_take(struct arena *arena, struct buf *buf)
{
    const struct slice copy = arena_copy(arena, buf_slice(buf));
    buf_close(buf);
    return copy;
}

struct slice arena_replace(struct arena *arena, struct slice text, struct slice from,
                           struct slice to)
{
    struct buf out = {0};
    for (const char *found; (found = slice_find(text, from)) != NULL;) {
        const size_t before = (size_t)(found - text.data);
        buf_append(&out, (struct slice){text.data, before});
        buf_append(&out, to);
        text = slice_after(text, before + from.size);
    }
    buf_append(&out, text);
    return arena_take(arena, &out);
}

void arena_close(struct arena *arena)
{
    /* Read the list's head first, because the arena struct may live in one of its own blocks. */
    struct arena_block *block = arena->blocks;
    *arena = (struct arena){0};
    while (block != NULL) {
        struct arena_block *next = block->next;
        free(block);
        block = next;
    }
}

void strings_extend(struct arena *arena, struct strings *strings, const struct strings *more)
{
    for (size_t i = 0; i < more->count; i++)
        VEC_PUSH(arena, strings, more->items[i]);
}

bool strings_contain(const struct strings *strings, const char *text)
{
    for (size_t i = 0; i < strings->count; i++) {
        if (text_equal(strings->items[i], text))
            return true;
    }
    return false;
}

static int compare_strings(const void *a, const void *b)
{
    return strcmp(*(const char *const *)a, *(const char *const *)b);
}

void strings_sort_unique(struct strings *strings)
{
    if (strings->count == 0)
        return;
    qsort(strings->items, strings->count, sizeof *strings->items, compare_strings);
    size_t kept = 1;
    for (size_t i = 1; i < strings->count; i++) {
        if (!text_equal(strings->items[i], strings->items[kept - 1]))
            strings->items[kept++] = strings->items[i];
    }
    strings->count = kept;
}

struct strings strings_over(const char *const *items, size_t count)
{
    /* The capacity is 0, so a push copies the items instead of writing to the caller's array. */
    return (struct strings){.items = mem_unconst(items), .count = count};
}

struct strings strings_of_arguments(int argc, char **argv)
{
    return argc > 0 ? strings_over((const char *const *)argv + 1, (size_t)argc - 1)
                    : (struct strings){0};
}
