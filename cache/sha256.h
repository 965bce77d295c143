/*
 * SHA-256, which is the hash for everything that one machine takes from another, because XXH3 does
 * not resist crafted input.
 */
#pragma once

#include "proto/base/slice.h"

struct sha256 {
    unsigned char bytes[32];
};

struct sha256 sha256_of(struct slice bytes);

typedef void sha256_part_fn(void *context, struct slice part);

/*
 * Hashes a file, and returns 0 or an errno value. It does not read the whole file into memory,
 * which makes it twice as fast as doing so. `on_part` is shown each part in turn, unless it is
 * null.
 */
int sha256_of_file(const char *path, struct sha256 *digest, sha256_part_fn *on_part, void *context);
