/* A draft is the manifest that `import` makes from a list of variants: shaders, names and axes. */
#pragma once

#include "client/import/choice.h"

struct draft_axis {
    const char *name;
    struct import_choices choices;
    /*
     * Each choice only defines the macro `name` to be its label, so the axis can be written as a
     * list.
     */
    bool is_define;
};

struct draft_shader {
    struct strings sources; /* one file; or globs and their exceptions */
    const char *compiler;   /* null to use the draft's compiler */
    const char *name;       /* the template for its variants' names */
    struct argument_set arguments;
    VEC(struct draft_axis) axes;
};

struct draft {
    const char *compiler;
    struct argument_set arguments;
    VEC(struct draft_shader) shaders;
};

/* The source and the compiler of a variant. */
struct variant_origin {
    const char *source;   /* as seen from the working folder */
    const char *compiler; /* as a manifest names it */
};

struct variant_origins {
    VEC_FIELDS(struct variant_origin);
};

/*
 * Returns the draft for the variants. There must be at least one variant, each must have an origin,
 * and their labels must all differ.
 */
struct draft draft_make(struct arena *arena, struct import_choices *variants,
                        const struct variant_origins *origins);
