/* Finds the entry points that a Slang file marks with an attribute. */
#pragma once

#include "proto/base/arena.h"

struct entry_point {
    const char *name;
    const char *stage;     /* as Slang names it, such as "fragment" */
    const char *extension; /* as glslang names that stage, such as "frag" */
    bool needs_stage_flag; /* the function has only [numthreads], so -entry also needs -stage */
};

struct entry_points {
    VEC_FIELDS(struct entry_point);
};

/*
 * Returns each function that has [shader("STAGE")] or [numthreads(...)], once, in the order of the
 * text. The scan skips comments and `#if 0`, but it expands no macro and follows no include.
 */
struct entry_points entry_points_find(struct arena *arena, struct slice text);
