#include "cache/sha256.h"

#include "proto/base/mem.h"

#include <openssl/sha.h>

struct sha256 sha256_of(struct slice bytes)
{
    struct sha256 digest;
    mem_check(SHA256((const unsigned char *)bytes.data, bytes.size, digest.bytes));
    return digest;
}
