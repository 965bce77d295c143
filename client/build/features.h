/* Decides which of a manifest's features the toolchain has, and drops the variants of the rest. */
#pragma once

#include "client/build/manifest/variants.h"
#include "client/exec/route.h"

struct feature_rules {
    struct strings disabled;
    struct strings required;
    bool allows_unoptimized;
};

struct feature_state {
    const char *why_missing; /* why it is not available; null if it is */
    size_t skipped;          /* how many variants were dropped for want of it */
    bool is_decided;
};

struct features {
    const struct manifest *manifest;
    struct feature_state *states; /* by the manifest's indexes */
    size_t skipped;
    struct strings probe_files; /* the probe shaders and their headers, for the depfile */
};

/*
 * A feature is available if its probe passes with the flags of every variant that requires it, so
 * that its macro speaks for all of them. Returns why that could not be decided, or null.
 */
const char *features_decide(struct features *features, struct arena *arena,
                            const struct feature_rules *rules, struct route *route,
                            struct sources *sources, struct variants *variants);
