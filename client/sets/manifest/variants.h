/* The variants that a manifest stands for. */
#pragma once

#include "client/sets/manifest/variant.h"

struct variants {
    VEC_FIELDS(struct variant);
};

/*
 * Lists the manifest's variants in their order. Returns the first mistake, as manifest_load() does.
 */
const char *variants_expand(struct variants *variants, struct arena *arena, struct sources *sources,
                            const struct manifest *manifest);

/*
 * Returns an error message if two variants have the same name, and otherwise null. Call this
 * function once the features are decided, because a fallback may share a name with the variant that
 * it replaces.
 */
const char *variants_check_names(const struct variants *variants, struct arena *arena);
