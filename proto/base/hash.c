#include "proto/base/hash.h"

#include <string.h>
#include <xxhash.h>

struct hash hash_of(struct slice bytes)
{
    XXH128_canonical_t canonical;
    XXH128_canonicalFromHash(&canonical, XXH3_128bits(bytes.data, bytes.size));
    struct hash hash;
    memcpy(hash.bytes, canonical.digest, sizeof hash.bytes);
    return hash;
}

bool hash_equal(struct hash a, struct hash b)
{
    return memcmp(a.bytes, b.bytes, sizeof a.bytes) == 0;
}

const char *hash_hex(struct arena *arena, struct slice bytes)
{
    static const char digits[] = "0123456789abcdef";
    char *hex = ARENA_NEW(arena, char, 2 * bytes.size + 1);
    for (size_t i = 0; i < bytes.size; i++) {
        hex[2 * i] = digits[(unsigned char)bytes.data[i] >> 4];
        hex[2 * i + 1] = digits[(unsigned char)bytes.data[i] & 0xf];
    }
    return hex;
}
