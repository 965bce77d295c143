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

/*
 * Hashes a file, and returns 0 or an errno value. It does not read the whole file into memory,
 * which makes it twice as fast as doing so.
 */
int sha256_of_file(const char *path, struct sha256 *digest);
