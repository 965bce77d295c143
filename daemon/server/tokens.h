/* Decides who may read and write the team server. Only the tokens' digests are kept in memory. */
#pragma once

#include "cache/sha256.h"
#include "proto/base/arena.h"

enum access { ACCESS_NONE, ACCESS_READ, ACCESS_WRITE };

struct token {
    struct sha256 digest;
    enum access access;
};

/*
 * The tokens that the server accepts. If there are none, as in a zero-filled struct, everyone may
 * read and write.
 */
struct tokens {
    VEC_FIELDS(struct token);
};

/* Adds the tokens in a file, which has one on each line. Returns what is wrong, or null. */
const char *tokens_load(struct tokens *tokens, struct arena *arena, const char *path,
                        enum access access);

/*
 * Returns the access that `offered` grants. `offered` may be null. The check takes the same time
 * whichever token matches.
 */
enum access tokens_check(const struct tokens *tokens, const char *offered);
