/* Finds the variants that a pattern matches, in time that grows with the matches alone. */
#pragma once

#include "client/sets/manifest/manifest.h"

/* Each axis with several choices at least doubles the variants, so there are few of them. */
enum { PATTERN_MAX_VARYING_AXES = 20 };

/* Reports each match through `found`. Embed the matcher in a struct of your own. */
struct matcher {
    void (*found)(struct matcher *matcher, size_t number); /* may get one number twice */
    const struct shader *shader;
    size_t varying[PATTERN_MAX_VARYING_AXES]; /* indexes of the axes with several choices */
    size_t varying_count;
    const struct condition **conditions; /* the current pattern's, by axis; null for any choice */
};

/* Returns how often matcher_run() would call back, up to UINT32_MAX. */
uint64_t pattern_count_matches(const struct pattern *pattern, const struct shader *shader);

void matcher_init(struct matcher *matcher, struct arena *arena, const struct shader *shader);
void matcher_run(struct matcher *matcher, const struct pattern *pattern);
