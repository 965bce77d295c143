/* Decides which of a manifest's features the toolchain has, and drops the variants of the rest. */
#pragma once

#include "client/exec/route.h"
#include "client/exec/setups.h"
#include "client/sets/manifest/resolve.h"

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
    struct feature_state *states; /* by the manifest's indexes */
    size_t skipped;               /* variants, with the fallbacks that were not needed */
    struct strings probe_files;   /* the probe shaders and their headers, for the depfile */
};

/*
 * A feature is available if its probe passes with the flags of every variant that uses it, so that
 * its macro speaks for all of them. Sets the resolver's `is_missing`. Returns the line that says
 * why it could not decide, or null.
 */
const char *features_decide(struct features *features, struct arena *arena,
                            const struct feature_rules *rules, struct route *route,
                            struct setups *setups, struct resolver *resolver,
                            struct variants *variants);
