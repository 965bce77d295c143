/* What the daemon and each of its requests keep for deduplication. */
#pragma once

#include "cache/sha256.h"
#include "daemon/dedupe/condition.h"
#include "daemon/dedupe/outline.h"

/* The daemon-wide state of deduplication. A zero-filled struct is empty. */
struct dedupe {
    struct outline_cache outlines;
    struct table toolchains; /* struct dedupe_toolchain, by the toolchain's identity */
    struct arena arena;
};

/* The deduplication state of one request. It is zero-filled until the request is examined. */
struct equivalence {
    bool is_examined;
    struct dedupe_toolchain *toolchain; /* null unless the request has an essence */
    struct hash key;                    /* the hash of the essence */
    struct sha256 remote_key; /* the SHA-256 of the essence, if the request has a team cache */
    /* For each of the request's files, whether the compile reads it. */
    const enum truth *is_entered;
    /*
     * The request may not take a shared result: either the self-check picked it, or a link says
     * that results with its essence cannot be shared.
     */
    bool must_compile;
    bool is_check;
    struct hash expected; /* with `is_check`: the digest of the shared result, to compare with */
};

void dedupe_close(struct dedupe *dedupe);
