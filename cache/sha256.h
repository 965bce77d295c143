/* SHA-256, for whatever one machine takes from another: XXH3 does not resist crafted input. */
#pragma once

#include "proto/base/slice.h"

struct sha256 {
    unsigned char bytes[32];
};

struct sha256 sha256_of(struct slice bytes);
