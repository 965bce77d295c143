/* The variants that a manifest stands for. */
#pragma once

#include "client/sets/manifest/variant.h"

struct variants {
    VEC_FIELDS(struct variant);
};

/* In the manifest's order. Returns the first mistake, as manifest_load() does. */
const char *variants_expand(struct variants *variants, struct arena *arena, struct sources *sources,
                            const struct manifest *manifest);

/* Finds two of one name. Call it once features are decided: a fallback may share its name. */
const char *variants_check_names(const struct variants *variants, struct arena *arena);
