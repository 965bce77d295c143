/* What the daemon and each of its requests keep for deduplication. */
#pragma once

#include "cache/sha256.h"
#include "daemon/dedupe/condition.h"
#include "daemon/dedupe/outline.h"

/* What a daemon keeps for deduplication. A zero-filled struct is empty. */
struct dedupe {
    struct outline_cache outlines;
    struct table toolchains; /* of struct dedupe_toolchain, by identity */
    struct arena arena;
};

/* One request's part in deduplication. A zero-filled struct has not been examined. */
struct equivalence {
    bool is_examined;
    struct dedupe_toolchain *toolchain; /* null unless the request has an essence */
    struct hash key;                    /* of the essence */
    struct sha256 remote_key;           /* likewise, if the request has a team cache */
    const enum truth *is_entered;       /* as in struct essence */
    bool must_compile; /* it is compiled for the self-check, or such results cannot be shared */
    bool is_check;
    struct hash expected; /* for a check: the digest of the result that it would have been given */
};

void dedupe_close(struct dedupe *dedupe);
