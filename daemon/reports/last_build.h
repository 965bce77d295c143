/*
 * Finds a request's own last build among the recorded misses. The misses of one family also include
 * other variants of the source, and other sources with the same file name.
 *
 * An earlier request is the same variant if it has the same source, flags and defines. If there is
 * no such request, one that wrote the same output counts, because a flag or a define was edited.
 */
#pragma once

#include "cache/history.h"
#include "daemon/reports/miss_inputs.h"
#include "proto/base/table.h"

/* Reads each family of misses only once. Set `db`, and leave the other members zero. */
struct last_build_finder {
    struct db *db;
    struct arena arena;
    struct table families; /* by the misses' `name` */
};

/* Each member is null if there is no such build. */
struct last_builds {
    const struct miss_inputs *here;     /* the last build in the same checkout */
    const struct miss_inputs *anywhere; /* the last build in any checkout */
};

/* `inputs` are the decoded inputs of `miss`. Each call must be for an earlier miss than the last.
 */
struct last_builds last_builds_find(struct last_build_finder *finder, struct arena *arena,
                                    const struct miss *miss, const struct miss_inputs *inputs);

void last_build_finder_close(struct last_build_finder *finder);
