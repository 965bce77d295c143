/* Finds a shader's excluded variants, in time that grows with the matches and not the variants. */
#pragma once

#include "client/build/manifest/manifest.h"

enum { EXCLUSIONS_MAX_MATCHES = 100000000 };

/* The work of exclusions_mark(): a variant counts once for each exclusion that matches it. */
uint64_t exclusions_count_matches(const struct shader *shader);

/* Whether each combination of choices is excluded, by its number. Release it with free(). */
bool *exclusions_mark(const struct shader *shader);
