/*
 * Memory that is released all at once, and vectors that live in it. Whatever a function returns
 * through an arena is valid until that arena is closed. A zero-filled struct is an empty arena.
 */
#pragma once

#include "proto/base/buf.h"

struct arena {
    struct arena_block *blocks;
    size_t used; /* of the first block */
};

/* `count` zero-filled objects of `type`. */
#define ARENA_NEW(arena, type, count) ((type *)arena_zeroed((arena), (count), sizeof(type)))

#define VEC_FIELDS(type) \
    type *items;         \
    size_t count;        \
    size_t capacity

#define VEC(type)         \
    struct {              \
        VEC_FIELDS(type); \
    }

/* Appends a value, which must not read `vec`. Pointers to earlier items become stale. */
#define VEC_PUSH(arena, vec, ...)                                                     \
    ((vec)->items = arena_grow((arena), (vec)->items, (vec)->count, &(vec)->capacity, \
                               sizeof(__typeof__(*(vec)->items))),                    \
     (void)((vec)->items[(vec)->count++] = (__VA_ARGS__)))

struct strings {
    VEC_FIELDS(const char *);
};

/* Uninitialised bytes, aligned for any type. */
void *arena_alloc(struct arena *arena, size_t size);

void *arena_zeroed(struct arena *arena, size_t count, size_t size);

/* The body of VEC_PUSH: returns `items`, or a copy with room for one more. */
void *arena_grow(struct arena *arena, void *items, size_t count, size_t *capacity, size_t size);

/* These copies end with a NUL that their size does not count. */
struct slice arena_copy(struct arena *arena, struct slice bytes);
const char *arena_text(struct arena *arena, const char *text);
const char *arena_printf(struct arena *arena, const char *format, ...) PRINTF_LIKE(2, 3);
const char *arena_vprintf(struct arena *arena, const char *format, va_list arguments)
    PRINTF_LIKE(2, 0);

/* Copies the buffer, and closes it. */
struct slice arena_take(struct arena *arena, struct buf *buf);

/* A copy of `text` with each `from`, which is not empty, replaced by `to`. */
struct slice arena_replace(struct arena *arena, struct slice text, struct slice from,
                           struct slice to);

/* Frees everything and leaves an empty arena. */
void arena_close(struct arena *arena);

void strings_extend(struct arena *arena, struct strings *strings, const struct strings *more);
bool strings_contain(const struct strings *strings, const char *text);

/* Sorts by byte value and drops repeats. */
void strings_sort_unique(struct strings *strings);

/* Borrows `count` strings. */
struct strings strings_over(const char *const *items, size_t count);

/* Borrows the arguments of main(), without the program's name. */
struct strings strings_of_arguments(int argc, char **argv);
