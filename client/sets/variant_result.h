/* What became of each variant in a build. */
#pragma once

#include "client/sets/plan.h"

/* The result of one variant. A zero-filled struct means that the variant was not tried. */
struct variant_result {
    enum variant_outcome {
        VARIANT_NOT_TRIED,
        VARIANT_FAILED,
        VARIANT_CACHED,
        VARIANT_COMPILED
    } outcome;
    uint64_t elapsed_us;  /* the time that it took in this build */
    uint64_t plain_us;    /* the CPU time of its compile, even if that was cached */
    uint64_t start_up_us; /* the part of that time that is the compiler's start-up, or 0 */
    size_t size;
    struct hash hash;
    struct hash essence; /* equal for variants that deduplication found equivalent */
    bool is_deduplicated;
    bool has_changed;
    json_t *interface; /* null unless the module was reflected; variant_report_add() frees it */
};

/* The variants of one shader, which lie side by side in the plan, and their results. */
struct shader_results {
    const struct variant *variants;
    const struct variant_result *results;
    size_t count;
};
