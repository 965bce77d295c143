/*
 * Hashes a toolchain's libraries, on a few threads at once. A compiler's first request waits for
 * the hashes, and the libraries may be tens of megabytes in size.
 */
#pragma once

#include "cache/sha256.h"
#include "proto/base/arena.h"

struct library_digest {
    bool was_read; /* the library is a regular file and was read, so the other members are set */
    bool holds_mark;
    struct sha256 sha256;
};

/*
 * Returns an array with one digest for each path. Unless `mark` is null, each file is also searched
 * for that text, which sets `holds_mark`.
 */
const struct library_digest *library_digests_take(struct arena *arena, const struct strings *paths,
                                                  const char *mark);
