/* XXH3-128, which is the hash for keys, file contents and checksums that stay on one machine. */
#pragma once

#include "proto/base/arena.h"

struct hash {
    unsigned char bytes[16]; /* in xxHash's canonical order, the same on every machine */
};

struct hash hash_of(struct slice bytes);
bool hash_equal(struct hash a, struct hash b);

/* Returns the bytes as lower-case hexadecimal digits. */
const char *hash_hex(struct arena *arena, struct slice bytes);
