/*
 * Finds a request's "last build": the previous compile of the same shader variant, among the
 * recorded misses. Misses are grouped into families by the source's file name, so a family also
 * holds other variants of the source, and other sources with the same file name.
 *
 * An earlier request is the same variant if it has the same source, flags and defines. If there is
 * no such request, an earlier request that wrote the same output file is used, on the assumption
 * that a flag or a define was edited.
 */
#pragma once

#include "cache/history.h"
#include "daemon/reports/miss_inputs.h"
#include "proto/base/table.h"

/*
 * Caches the families of misses, so that each is read from the database only once. Set `db`, and
 * leave the other members zero.
 */
struct last_build_finder {
    struct db *db;
    struct arena arena;
    struct table families; /* struct family, by the `name` of its misses */
};

/* The inputs of a variant's last builds. Each member is null if there is no such build. */
struct last_builds {
    const struct miss_inputs *here;     /* the last build in the same checkout */
    const struct miss_inputs *anywhere; /* the last build in any checkout */
};

/*
 * Finds the last builds before `miss`, whose decoded inputs are `inputs`. Each call must be for an
 * older miss than the previous call was.
 */
struct last_builds last_builds_find(struct last_build_finder *finder, struct arena *arena,
                                    const struct miss *miss, const struct miss_inputs *inputs);

void last_build_finder_close(struct last_build_finder *finder);
