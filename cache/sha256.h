/* SHA-256, for whatever one machine takes from another: XXH3 does not resist crafted input. */
#pragma once

#include "proto/base/slice.h"

struct sha256 {
    unsigned char bytes[32];
};

struct sha256 sha256_of(struct slice bytes);

/* Returns 0 or an errno value. It needs no memory for the whole file, and so takes half as long. */
int sha256_of_file(const char *path, struct sha256 *digest);
