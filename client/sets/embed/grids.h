/*
 * The tables behind a look-up by axes. A grid has a slot for each combination of labels of the
 * shaders that share an id and the names of their axes, so that finding a variant is an index.
 */
#pragma once

#include "client/sets/manifest/variants.h"

/* Something to look up. */
struct grid_entry {
    const char *id;
    const struct variant *variant; /* null if it has no place in any grid */
};

struct grid_axis {
    const char *name;
    struct strings labels; /* sorted */
};

struct grid {
    const char *id;
    struct grid_axis *axes; /* in the manifest's order; the last varies fastest among the slots */
    size_t axis_count;
    size_t first_slot;
    size_t slot_count;
    bool is_ambiguous; /* two entries belong in one of its slots */
};

struct grids {
    VEC_FIELDS(struct grid *); /* sorted by id */
    /* An entry's index; or the number of entries for none, and one more than that for several. */
    size_t *slots;
    size_t slot_count;
};

struct grids grids_make(struct arena *arena, const struct grid_entry *entries, size_t count);
