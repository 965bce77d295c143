#include "proto/base/slice.h"

#include <string.h>

/* Windows has no memmem(). A rolling hash keeps the time linear. */
const char *slice_find(struct slice slice, struct slice part)
{
    enum { BASE = 257 };
    if (slice.size == 0 || part.size > slice.size)
        return NULL;
    const unsigned char *bytes = (const unsigned char *)slice.data;
    uint64_t wanted = 0;
    uint64_t seen = 0;
    uint64_t weight = 1; /* the factor, in the hash, of the byte that leaves the window */
    for (size_t i = 0; i < part.size; i++, weight *= BASE) {
        wanted = wanted * BASE + (unsigned char)part.data[i];
        seen = seen * BASE + bytes[i];
    }
    for (size_t at = 0;; at++) {
        if (seen == wanted && slice_starts_with(slice_after(slice, at), part))
            return slice.data + at;
        if (at + part.size == slice.size)
            return NULL;
        seen = seen * BASE + bytes[at + part.size] - weight * bytes[at];
    }
}
