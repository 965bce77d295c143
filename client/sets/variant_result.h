/* What became of each variant in a build. */
#pragma once

#include "client/sets/plan.h"

/* A zero-filled struct is a variant that was not tried. */
struct variant_result {
    enum variant_outcome {
        VARIANT_NOT_TRIED,
        VARIANT_FAILED,
        VARIANT_CACHED,
        VARIANT_COMPILED
    } outcome;
    uint64_t elapsed_us;  /* in this build */
    uint64_t plain_us;    /* the CPU time of its compile, whenever that ran */
    uint64_t start_up_us; /* the part of that time that is the compiler's start-up, or 0 */
    size_t size;
    struct hash hash;
    struct hash essence; /* as in struct reply */
    bool is_deduplicated;
    bool has_changed;
    json_t *interface; /* null unless the module was reflected; variant_report_add() takes it */
};

/* The variants of one shader, which lie side by side in the plan, and their results. */
struct shader_results {
    const struct variant *variants;
    const struct variant_result *results;
    size_t count;
};
