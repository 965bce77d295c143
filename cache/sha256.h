/*
 * SHA-256. It is used for everything that one machine takes from another, because XXH3, the hash
 * for local keys, does not resist crafted collisions.
 */
#pragma once

#include "proto/base/slice.h"

struct sha256 {
    unsigned char bytes[32];
};

struct sha256 sha256_of(struct slice bytes);

typedef void sha256_part_fn(void *context, struct slice part);

/*
 * Hashes a file, and returns 0 or an errno value. It reads the file in parts, which is twice as
 * fast as reading all of it into memory. `on_part` is called with each part in turn, and may be
 * null.
 */
int sha256_of_file(const char *path, struct sha256 *digest, sha256_part_fn *on_part, void *context);
