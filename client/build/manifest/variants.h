/* The variants that a manifest stands for. */
#pragma once

#include "client/build/manifest/manifest.h"

/* A list of the shader's rules whose patterns a variant matches, in their order. */
struct matched_rule {
    const struct rule *rule;
    const struct matched_rule *next;
};

struct variant {
    const char *name;
    const struct shader *shader;
    const struct source_file *file;
    const char *source; /* as seen from the working folder */
    size_t number;      /* of its combination of choices */
    const struct matched_rule *rules;
};

struct variants {
    VEC_FIELDS(struct variant);
};

/* In the manifest's order. Returns the first mistake, as manifest_load() does. */
const char *variants_expand(struct variants *variants, struct arena *arena, struct sources *sources,
                            const struct manifest *manifest);

/* Finds two of one name. Call it once features are decided: a fallback may share its name. */
const char *variants_check_names(const struct variants *variants, struct arena *arena);
