/*
 * Hashes a toolchain's libraries, on a few threads at once. A compiler's first request waits for
 * this, and its libraries may have tens of megabytes.
 */
#pragma once

#include "cache/sha256.h"
#include "proto/base/arena.h"

struct library_digest {
    bool was_read; /* it is a regular file, and the other fields are set */
    bool holds_mark;
    struct sha256 sha256;
};

/* Returns one item for each path. Each file is searched for `mark`, unless that is null. */
const struct library_digest *library_digests_take(struct arena *arena, const struct strings *paths,
                                                  const char *mark);
