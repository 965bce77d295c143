/* The variants that a manifest stands for. */
#pragma once

#include "client/build/manifest/manifest.h"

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

/* The attributes of the manifest, the shader and the variant's choices, merged in that order. */
struct attributes variant_attributes(const struct variant *variant, struct arena *arena,
                                     const struct manifest *manifest);
