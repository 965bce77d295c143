/* The variants that a manifest stands for. */
#pragma once

#include "client/variants/manifest.h"

struct variant {
    const char *name;
    const struct shader *shader;
    size_t number; /* of its combination of choices */
};

struct variants {
    VEC_FIELDS(struct variant);
};

/* In the manifest's order. Returns the first mistake, as manifest_load() does. */
const char *variants_expand(struct variants *variants, struct arena *arena,
                            const struct manifest *manifest);

/* All that applies to one variant, as one layer. */
struct layer variant_layer(const struct variant *variant, struct arena *arena,
                           const struct manifest *manifest);
