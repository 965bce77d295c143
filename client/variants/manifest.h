/* A manifest, read and checked. docs/manifests.md describes the format. */
#pragma once

#include "client/compilers/glslc_flags.h"

enum { MANIFEST_MAX_VARIANTS = 1000000 };

/* What the manifest, a shader or a choice adds to a variant. */
struct layer {
    struct strings undefines; /* of names that earlier layers defined */
    struct glslc_flags flags;
    VEC(size_t) requires; /* indexes of features */
    size_t size;          /* about that of its text */
};

struct choice {
    const char *label;
    struct layer layer;
};

struct axis {
    const char *name;
    VEC(struct choice) choices;
    size_t stride; /* a variant's choice is its number / stride % choices.count */
    size_t mean_label_size;
    size_t mean_layer_size;
};

struct condition {
    size_t axis;
    VEC(size_t) choices; /* any of them */
};

struct exclusion {
    VEC_FIELDS(struct condition); /* all of them */
};

struct name_part {
    struct slice text;
    const struct axis *axis; /* whose label follows the text; or null */
};

struct shader {
    const char *source; /* as seen from the working folder */
    size_t line;        /* of its name */
    struct layer layer;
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
    struct layer layer;
    VEC(struct feature) features;
    VEC(struct shader) shaders;
};

/* Returns the first mistake as "PATH:LINE: CAUSE", or null. All is kept in `arena`. */
const char *manifest_load(struct manifest *manifest, struct arena *arena, struct sources *sources,
                          const char *path);

/* Returns null, and sets `index`; or says that there is no such feature. */
const char *manifest_find_feature(const struct manifest *manifest, struct arena *arena,
                                  const char *name, size_t *index);
