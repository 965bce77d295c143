#include "proto/base/slice.h"

#include <ctype.h>
#include <errno.h>
#include <stdlib.h>
#include <string.h>

struct slice slice_of(const char *text)
{
    return (struct slice){text, strlen(text)};
}

struct slice slice_after(struct slice slice, size_t count)
{
    return count == 0 ? slice : (struct slice){slice.data + count, slice.size - count};
}

bool slice_equal(struct slice a, struct slice b)
{
    return a.size == b.size && slice_starts_with(a, b);
}

bool slice_starts_with(struct slice slice, struct slice prefix)
{
    return prefix.size == 0 ||
           (slice.size >= prefix.size && memcmp(slice.data, prefix.data, prefix.size) == 0);
}

bool slice_contains(struct slice slice, struct slice part)
{
    return slice_find(slice, part) != NULL;
}

struct slice slice_trim(struct slice slice)
{
    while (slice.size > 0 && isspace((unsigned char)slice.data[0]))
        slice = slice_after(slice, 1);
    while (slice.size > 0 && isspace((unsigned char)slice.data[slice.size - 1]))
        slice.size--;
    return slice;
}

struct slice slice_without_bom(struct slice slice)
{
    const struct slice bom = SLICE("\xef\xbb\xbf");
    return slice_starts_with(slice, bom) ? slice_after(slice, bom.size) : slice;
}

bool slice_split(struct slice *rest, char separator, struct slice *field)
{
    if (rest->size == 0)
        return false;
    const char *end = memchr(rest->data, separator, rest->size);
    *field = (struct slice){rest->data, end != NULL ? (size_t)(end - rest->data) : rest->size};
    *rest = slice_after(*rest, field->size + (end != NULL));
    return true;
}

bool text_equal(const char *a, const char *b)
{
    return strcmp(a, b) == 0;
}

bool text_starts_any_case(const char *text, const char *prefix)
{
    while (*prefix != '\0' && tolower((unsigned char)*text) == tolower((unsigned char)*prefix))
        text++, prefix++;
    return *prefix == '\0';
}

bool text_equal_any_case(const char *a, const char *b)
{
    return strlen(a) == strlen(b) && text_starts_any_case(a, b);
}

const char *text_after(const char *text, const char *prefix)
{
    const size_t size = strlen(prefix);
    return strncmp(text, prefix, size) == 0 ? text + size : NULL;
}

bool text_to_number(const char *text, int base, uint64_t max, uint64_t *number)
{
    if (!isdigit((unsigned char)text[0]))
        return false;
    char *end = NULL;
    errno = 0;
    *number = strtoull(text, &end, base);
    return errno == 0 && *end == '\0' && *number <= max;
}

const char *text_plural(uint64_t count)
{
    return count == 1 ? "" : "s";
}
