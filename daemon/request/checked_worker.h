/*
 * Some compilers have both an executable and a library that a worker can keep resident. The
 * executable defines the correct result, so the worker only stands in for the executable, under
 * these rules:
 *
 * - Only a success is accepted from the worker. After any other outcome, the executable runs.
 * - The executable also runs after the first success with each set of option names, and after the
 *   successes that the self-check picks. The executable's result is then the one that is used.
 * - If the two results differ, the self-check takes the worker's earlier results back, and the
 *   worker is no longer used.
 * - A worker that keeps crashing where the executable does not is no longer used either.
 *
 * A toolchain's first miss goes straight to the executable, since it may well be the only miss.
 */
#pragma once

#include "daemon/self_check.h"
#include "daemon/toolchain/identity.h"
#include "proto/result.h"

/*
 * What a daemon has learnt about the toolchains that have such a worker. Set `self_checks`, and
 * zero the other members.
 */
struct checked_workers {
    struct self_checks *self_checks;
    /*
     * Maps a toolchain's identity to an unsigned count of its worker's consecutive crashes. A
     * toolchain is added at its first miss.
     */
    struct table crash_counts;
    struct table proven; /* the sets of option names that have passed a comparison, by hash */
    struct arena arena;
};

/*
 * Tracks one compile through the rules above. Zero-fill the struct first, and close it afterwards.
 */
struct checked_compile {
    struct checked_workers *workers; /* null unless the compile was given to a worker */
    struct self_check *self_check;
    const struct identity *toolchain;
    const struct request *request;
    struct hash option_names;
    /* How many times in a row the worker has crashed on a compile where the executable did not. */
    unsigned *crash_count;
    enum { CHECKED_ON_WORKER, CHECKED_REPEATING, CHECKED_COMPARING } phase;
    /*
     * The worker ran the whole compile without asking for a path that the request lacks, so the
     * request's key covers every input.
     */
    bool has_all_candidates;
    struct result from_worker;
    struct arena arena;
};

void checked_workers_close(struct checked_workers *workers);

/* Returns why the toolchain's worker is no longer used, or null. */
const char *checked_workers_refusal(struct checked_workers *workers,
                                    const struct identity *toolchain);

/* Returns whether the compile should go to a worker first. The arguments are borrowed. */
bool checked_compile_start(struct checked_compile *compile, struct checked_workers *workers,
                           const struct identity *toolchain, const struct request *request);

/* Takes the worker's result, and returns whether the executable must run too. */
bool checked_compile_needs_executable(struct checked_compile *compile, const struct result *result);

/*
 * Takes the executable's result. If the executable ran in order to check a worker's success,
 * compares the two results.
 */
void checked_compile_compare(struct checked_compile *compile, const struct result *result);

void checked_compile_close(struct checked_compile *compile);
