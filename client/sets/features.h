/*
 * Decides which of a manifest's features the toolchain has, and drops the variants that require a
 * missing one.
 */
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
    size_t skipped;          /* how many variants were dropped because it is missing */
    bool is_decided;
};

struct features {
    struct feature_state *states; /* indexed like the manifest's features */
    size_t skipped;             /* all dropped variants, including fallbacks that were not needed */
    struct strings probe_files; /* the probe shaders and their headers, for the depfile */
};

/*
 * Probes the features, sets `resolver->is_missing`, and removes the variants whose requirements are
 * not met. A feature is available only if its probe passes with the flags of every variant that
 * uses it, because one macro in the embedded header reports the feature for all of them. Returns an
 * error message, or null.
 */
const char *features_decide(struct features *features, struct arena *arena,
                            const struct feature_rules *rules, struct route *route,
                            struct setups *setups, struct resolver *resolver,
                            struct variants *variants);
