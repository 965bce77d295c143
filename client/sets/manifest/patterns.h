/* Finds the variants that a pattern matches, in time proportional to the number of matches. */
#pragma once

#include "client/sets/manifest/manifest.h"

/*
 * Each axis with several choices at least doubles the number of variants, so MANIFEST_MAX_VARIANTS
 * allows fewer such axes than this.
 */
enum { PATTERN_MAX_VARYING_AXES = 20 };

/*
 * Calls `found` with the number of each matching combination of choices. Embed the matcher in a
 * struct of your own.
 */
struct matcher {
    void (*found)(struct matcher *matcher, size_t number); /* a number may repeat */
    const struct shader *shader;
    size_t varying[PATTERN_MAX_VARYING_AXES]; /* indexes of the axes with several choices */
    size_t varying_count;
    /* The current pattern's condition for each axis, or null where any choice matches. */
    const struct condition **conditions;
};

/* Returns how many times matcher_run() would call `found`, up to UINT32_MAX. */
uint64_t pattern_count_matches(const struct pattern *pattern, const struct shader *shader);

void matcher_init(struct matcher *matcher, struct arena *arena, const struct shader *shader);
void matcher_run(struct matcher *matcher, const struct pattern *pattern);
