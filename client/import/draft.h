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
    const char *compiler;   /* null for the draft's own */
    const char *name;       /* a template */
    struct argument_set arguments;
    VEC(struct draft_axis) axes;
};

struct draft {
    const char *compiler;
    struct argument_set arguments;
    VEC(struct draft_shader) shaders;
};

/* What a variant is compiled from, and by. */
struct variant_origin {
    const char *source;   /* as seen from the working folder */
    const char *compiler; /* as a manifest names it */
};

struct variant_origins {
    VEC_FIELDS(struct variant_origin);
};

/* There is at least one variant, each has an origin, and their labels all differ. */
struct draft draft_make(struct arena *arena, struct import_choices *variants,
                        const struct variant_origins *origins);
