/* XXH3-128, the hash of keys, contents and checksums on one machine. */
#pragma once

#include "proto/base/arena.h"

struct hash {
    unsigned char bytes[16]; /* in xxHash's canonical order, the same on every machine */
};

struct hash hash_of(struct slice bytes);
bool hash_equal(struct hash a, struct hash b);

/* Any bytes as lower-case hexadecimal digits. */
const char *hash_hex(struct arena *arena, struct slice bytes);
