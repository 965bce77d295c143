/* The manifest that a list of variants becomes: its shaders, their names and their axes. */
#pragma once

#include "client/import/choice.h"

struct draft_axis {
    const char *name;
    struct import_choices choices;
    bool is_define; /* each choice only defines `name` as its label, so a list can state it */
};

struct draft_shader {
    const char *source;
    const char *name; /* a template */
    struct argument_set arguments;
    VEC(struct draft_axis) axes;
};

struct draft {
    struct argument_set arguments;
    VEC(struct draft_shader) shaders;
};

/* `sources` has the source of each variant. There is a variant, and their labels all differ. */
struct draft draft_make(struct arena *arena, struct import_choices *variants,
                        const struct strings *sources);
