/* A manifest, read and checked. docs/manifests.md describes the format. */
#pragma once

#include "client/compilers/glslc/flags.h"

enum { MANIFEST_MAX_VARIANTS = 1000000 };

/* What the manifest, a shader or a choice adds to a variant. */
struct attributes {
    struct strings undefines; /* names whose earlier defines are removed */
    struct glslc_flags flags;
    VEC(size_t) requires; /* indexes of features */
    size_t size;          /* roughly the length of these as text, for the limits */
};

struct choice {
    const char *label;
    struct attributes attributes;
};

struct axis {
    const char *name;
    VEC(struct choice) choices;
    size_t stride; /* a variant's choice is its number / stride % choices.count */
    size_t mean_label_size;
    size_t mean_attributes_size;
};

struct condition {
    size_t axis;
    VEC(size_t) choices; /* a variant meets the condition if it has any of them */
};

struct exclusion {
    VEC_FIELDS(struct condition); /* a variant is excluded if it meets all of them */
};

struct name_part {
    struct slice text;
    const struct axis *axis; /* whose label follows the text; or null */
};

struct shader {
    const char *source; /* as seen from the working folder */
    size_t line;        /* where a mistake in a variant's name is reported */
    struct attributes attributes;
    VEC(struct axis) axes;
    VEC(struct exclusion) exclusions;
    VEC(struct name_part) name;
    size_t combination_count;
};

struct feature {
    const char *name;
    const char *probe; /* an extension, or a shader's path */
    size_t line;
};

struct manifest {
    const char *path;
    struct attributes attributes;
    VEC(struct feature) features;
    VEC(struct shader) shaders;
};

/* Returns the first mistake as "PATH:LINE: CAUSE", or null. All is kept in `arena`. */
const char *manifest_load(struct manifest *manifest, struct arena *arena, struct sources *sources,
                          const char *path);

/* Returns null, and sets `index`; or says that there is no such feature. */
const char *manifest_find_feature(const struct manifest *manifest, struct arena *arena,
                                  const char *name, size_t *index);
