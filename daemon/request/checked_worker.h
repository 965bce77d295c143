/*
 * Some compilers have both an executable and a library that a worker can keep resident. The
 * executable says what is right, so the worker only stands in for it, under these rules:
 *
 *   - Only a success is taken from the worker. After anything else the executable runs.
 *   - The executable also runs after the first success with each set of option names, and after the
 *     successes that the self-check picks. Its result is the one that is used.
 *   - If the two results differ, the self-check takes the worker's results back and ends its use.
 *   - A worker that keeps crashing where the executable does not is no longer used either.
 *
 * A toolchain's first miss goes straight to the executable, since it may well be the only one.
 */
#pragma once

#include "daemon/self_check.h"
#include "daemon/toolchain/identity.h"
#include "proto/result.h"

/* What a daemon has learnt of each such toolchain. Set `self_checks`, and zero the rest. */
struct checked_workers {
    struct self_checks *self_checks;
    struct table
        crash_counts;    /* of unsigned, for each toolchain that has had a miss, by identity */
    struct table proven; /* the sets of option names that have passed a comparison, by hash */
    struct arena arena;
};

/* One compile's way through those rules. Zero-fill it, and close it in the end. */
struct checked_compile {
    struct checked_workers *workers; /* null unless the compile was given to a worker */
    struct self_check *self_check;
    const struct identity *toolchain;
    const struct request *request;
    struct hash option_names;
    unsigned
        *crash_count; /* how often in a row the worker has crashed where the executable did not */
    enum { CHECKED_ON_WORKER, CHECKED_REPEATING, CHECKED_COMPARING } phase;
    bool has_all_candidates; /* the worker's compiler ran to its end, and asked for no other path */
    struct result from_worker;
    struct arena arena;
};

void checked_workers_close(struct checked_workers *workers);

/* Returns why the toolchain's worker is no longer used, or null. */
const char *checked_workers_refusal(struct checked_workers *workers,
                                    const struct identity *toolchain);

/* Returns whether a worker is to have this compile first. Borrows its arguments. */
bool checked_compile_start(struct checked_compile *compile, struct checked_workers *workers,
                           const struct identity *toolchain, const struct request *request);

/* Takes the worker's result, and returns whether the executable must run too. */
bool checked_compile_needs_executable(struct checked_compile *compile, const struct result *result);

/* Takes the executable's result, and compares the worker's with it if that was the purpose. */
void checked_compile_compare(struct checked_compile *compile, const struct result *result);

void checked_compile_close(struct checked_compile *compile);
