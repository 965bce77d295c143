/* A slice is a borrowed range of bytes. This header also has helpers for C strings. */
#pragma once

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

struct slice {
    const char *data; /* may be null when size is 0 */
    size_t size;
};

#define SLICE(literal) ((struct slice){(literal), sizeof(literal) - 1})

/* Makes a slice of the bytes of an array, or of an object that has no padding. */
#define SLICE_OVER(object) ((struct slice){(const char *)&(object), sizeof(object)})

/* Expands to the two arguments that print a slice with "%.*s". */
#define SLICE_FORMAT(slice) (int)(slice).size, (slice).size > 0 ? (slice).data : ""

struct slice slice_of(const char *text);
struct slice slice_after(struct slice slice, size_t count);
bool slice_equal(struct slice a, struct slice b);
bool slice_starts_with(struct slice slice, struct slice prefix);
bool slice_contains(struct slice slice, struct slice part);
const char *slice_find(struct slice slice, struct slice part); /* returns null if it is absent */
struct slice slice_trim(struct slice slice);

/* Returns the slice without a leading UTF-8 byte order mark. */
struct slice slice_without_bom(struct slice slice);

/*
 * Sets `field` to the bytes before the next `separator`, and removes both from `rest`. Returns
 * false if `rest` is empty.
 */
bool slice_split(struct slice *rest, char separator, struct slice *field);

bool text_equal(const char *a, const char *b);
bool text_equal_any_case(const char *a, const char *b); /* ignores the case of ASCII letters */
bool text_starts_any_case(const char *text, const char *prefix);

/* Returns what follows `prefix` in `text`, or null if `text` does not start with `prefix`. */
const char *text_after(const char *text, const char *prefix);

/* Parses all of `text` as an unsigned number no greater than `max`. `base` is as for strtoul(). */
bool text_to_number(const char *text, int base, uint64_t max, uint64_t *number);

/* Returns the plural ending of a regular noun: "" if `count` is 1, and otherwise "s". */
const char *text_plural(uint64_t count);
