/* The manifest that a list of variants becomes: its shaders, their names and their axes. */
#pragma once

#include "client/import/choice.h"

struct draft_axis {
    const char *name;
    struct import_choices choices;
    bool is_define; /* each choice only defines `name` as its label, so a list can state it */
};

struct draft_shader {
    struct strings sources; /* one file; or globs and their exceptions */
    const char *compiler;   /* null to use the draft's compiler */
    const char *name;       /* a template */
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
