/* Who may read and write the team server. Only digests of the tokens are kept. */
#pragma once

#include "cache/sha256.h"
#include "proto/base/arena.h"

enum access { ACCESS_NONE, ACCESS_READ, ACCESS_WRITE };

struct token {
    struct sha256 digest;
    enum access access;
};

/* A zero-filled struct has none, and then everyone may write. */
struct tokens {
    VEC_FIELDS(struct token);
};

/* Adds those in a file, one per line. Returns what is wrong with it, or null. */
const char *tokens_load(struct tokens *tokens, struct arena *arena, const char *path,
                        enum access access);

/* Takes the same time whichever token matches. `offered` may be null. */
enum access tokens_check(const struct tokens *tokens, const char *offered);
