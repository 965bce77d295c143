/*
 * The tables for looking up a variant by its axes. Shaders that have the same id and the same axis
 * names share a grid. A grid has one slot for each combination of labels, so a look-up only has to
 * compute an array index.
 */
#pragma once

#include "client/sets/manifest/variants.h"

/* One embedded file, as the input of grids_make(). */
struct grid_entry {
    const char *id;
    const struct variant *variant; /* null if the file cannot be looked up by axes */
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
    /*
     * The slots of all grids. With N entries, a slot holds an entry's index, N if no entry belongs
     * there, or N + 1 if several do.
     */
    size_t *slots;
    size_t slot_count;
};

struct grids grids_make(struct arena *arena, const struct grid_entry *entries, size_t count);
