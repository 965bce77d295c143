/*
 * Finds a request's own last build among the recorded misses, which also hold its siblings: other
 * variants of its source, and other sources of the same file name.
 *
 * An earlier request is the same variant if it has the same source, flags and defines. Failing any
 * such, it is if it wrote the same output, and then a flag or a define has been edited.
 */
#pragma once

#include "cache/history.h"
#include "daemon/reports/miss_inputs.h"

/* Either is null if there is none. */
struct last_builds {
    const struct miss_inputs *here;     /* the last in the same checkout */
    const struct miss_inputs *anywhere; /* the last in any */
};

/* `inputs` are those of `miss`. */
struct last_builds last_builds_find(struct db *db, struct arena *arena, const struct miss *miss,
                                    const struct miss_inputs *inputs);
