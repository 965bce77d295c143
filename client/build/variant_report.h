/* What a build reports of each variant, and what follows from that. */
#pragma once

#include "client/build/plan.h"

/* A zero-filled struct is a variant that was not tried. */
struct variant_result {
    enum variant_outcome {
        VARIANT_NOT_TRIED,
        VARIANT_FAILED,
        VARIANT_CACHED,
        VARIANT_COMPILED
    } outcome;
    uint64_t elapsed_us; /* in this build */
    uint64_t compile_us; /* whenever it was compiled */
    size_t size;
    struct hash hash;
    bool has_changed;
    json_t *interface; /* null unless the module was reflected; variant_report_add() takes it */
};

/* Adds "variants", "distinct_modules" and "unused_axes". `results` go by the plan's variants. */
void variant_report_add(json_t *report, const struct plan *plan,
                        const struct variant_result *results, bool was_committed);

void variant_report_print_slowest(const json_t *report, struct arena *arena, size_t count);
void variant_report_print_unused_axes(const json_t *report);
