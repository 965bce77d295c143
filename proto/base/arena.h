/*
 * An arena is memory that is freed all at once, and a vector is a growing array in an arena.
 * Whatever a function allocates in an arena is valid until the arena is closed. A zero-filled
 * struct is an empty arena.
 */
#pragma once

#include "proto/base/buf.h"

struct arena {
    struct arena_block *blocks;
    size_t used; /* the bytes of the first block that are in use */
};

/* Allocates an array of `count` zero-filled objects of `type`. */
#define ARENA_NEW(arena, type, count) ((type *)arena_zeroed((arena), (count), sizeof(type)))

#define VEC_FIELDS(type) \
    type *items;         \
    size_t count;        \
    size_t capacity

#define VEC(type)         \
    struct {              \
        VEC_FIELDS(type); \
    }

/*
 * Appends a value to a vector. The value's expression must not read `vec`. The items may move, so
 * pointers to earlier items become invalid.
 */
#define VEC_PUSH(arena, vec, ...)                                                     \
    ((vec)->items = arena_grow((arena), (vec)->items, (vec)->count, &(vec)->capacity, \
                               sizeof(__typeof__(*(vec)->items))),                    \
     (void)((vec)->items[(vec)->count++] = (__VA_ARGS__)))

struct strings {
    VEC_FIELDS(const char *);
};

/* Allocates uninitialised bytes that are aligned for any type. */
void *arena_alloc(struct arena *arena, size_t size);

void *arena_zeroed(struct arena *arena, size_t count, size_t size);

/* Used by VEC_PUSH. Returns `items` if there is room for one more item, or else a larger copy. */
void *arena_grow(struct arena *arena, void *items, size_t count, size_t *capacity, size_t size);

/* Each of these functions ends its result with a NUL, which a slice's size does not count. */
struct slice arena_copy(struct arena *arena, struct slice bytes);
const char *arena_text(struct arena *arena, const char *text);
const char *arena_printf(struct arena *arena, const char *format, ...) PRINTF_LIKE(2, 3);
const char *arena_vprintf(struct arena *arena, const char *format, va_list arguments)
    PRINTF_LIKE(2, 0);

/* Copies the buffer's bytes into the arena, and closes the buffer. */
struct slice arena_take(struct arena *arena, struct buf *buf);

/* Returns a copy of `text` with every `from` replaced by `to`. `from` must not be empty. */
struct slice arena_replace(struct arena *arena, struct slice text, struct slice from,
                           struct slice to);

/* Frees all the arena's memory, and leaves an empty arena that can be used again. */
void arena_close(struct arena *arena);

void strings_extend(struct arena *arena, struct strings *strings, const struct strings *more);
bool strings_contain(const struct strings *strings, const char *text);

/* Sorts the strings by byte value, and removes duplicates. */
void strings_sort_unique(struct strings *strings);

/* Returns a list that borrows an array of `count` strings. */
struct strings strings_over(const char *const *items, size_t count);

/* Returns a list that borrows the arguments of main(), without the program's name. */
struct strings strings_of_arguments(int argc, char **argv);
