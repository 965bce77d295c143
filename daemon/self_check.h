/*
 * Some results do not come from a plain run of the real compiler, but from a faster "source" that
 * should give the same results (see enum result_source). A self-check guards one such source. The
 * self-check says which of the source's results to compare with the real compiler's, and remembers
 * where the other results were stored. When a comparison finds a difference, those results are
 * taken back out of the caches, and the source is not used again until the daemon exits.
 *
 * Code that uses a source takes these steps, all on the event loop:
 *
 *   1. It gets the source's self-check, and uses the source only while `failure` is null.
 *   2. It asks check_schedule_take() whether to compare this result, and reports a comparison with
 *      check_schedule_pass(), check_schedule_repeat() or self_check_fail().
 *   3. It gives each stored result that was not compared to self_check_note(). An executor does
 *      that by setting the job's `self_check` before it finishes the job.
 */
#pragma once

#include "cache/remote/remote.h"

/*
 * Chooses the results to compare: many at first, and few later. The gaps vary at random, so that a
 * source cannot foresee a check. Set the first three members, and zero the others.
 */
struct check_schedule {
    bool needs_proof;  /* every result is compared until one comparison has passed */
    uint32_t gap;      /* about this many results go unchecked next; doubles with each check */
    uint32_t last_gap; /* the gap grows no further than this */
    uint32_t countdown;
    bool is_overdue;
};

/* Counts one result, and returns whether that result must be compared. */
bool check_schedule_take(struct check_schedule *schedule);

/* Reports that a comparison found no difference. */
void check_schedule_pass(struct check_schedule *schedule);

/* Reports that a comparison could not be completed, so that the next result is compared instead. */
void check_schedule_repeat(struct check_schedule *schedule);

enum result_source {
    SOURCE_FORK_SERVER,     /* its self-check's name is the toolchain's identity */
    SOURCE_RESIDENT_WORKER, /* its self-check's name is the toolchain's identity */
    /*
     * Its self-check's name is also the toolchain's identity. Deduplication's results are copies of
     * results from any source.
     */
    SOURCE_DEDUPLICATION,
    SOURCE_QUEUE_HELPER, /* its self-check's name combines the queue and the helper */
    RESULT_SOURCE_COUNT,
};

/* Where one result was stored. */
struct stored_result {
    struct hash key;
    struct sha256 remote_key;
    struct remote *remote; /* the team cache that the result is uploaded to, or null */
};

struct self_check {
    const char *failure;            /* why the source is no longer used, or null */
    struct check_schedule schedule; /* starts with the usual values for its kind of source */
    uint64_t taken_back_count;

    struct self_checks *owner;
    /*
     * An array of struct stored_result for the unchecked results, oldest first. At least the last
     * 131,072 are kept.
     */
    struct buf stored;
    struct list link;
};

/* All of a daemon's self-checks. */
struct self_checks {
    struct store *store;
    struct table by_name[RESULT_SOURCE_COUNT];
    struct list all[RESULT_SOURCE_COUNT];
    struct arena arena;
};

/* Borrows the store. Close the self-checks before the team caches are freed. */
void self_checks_init(struct self_checks *checks, struct store *store);
void self_checks_close(struct self_checks *checks);

/*
 * Returns the self-check of the source with that kind and name. The self-check is created on first
 * use, and is valid until self_checks_close().
 */
struct self_check *self_checks_get(struct self_checks *checks, enum result_source source,
                                   const char *name);

/* Remembers a result of the source that was stored without a comparison. */
void self_check_note(struct self_check *check, struct stored_result stored);

/*
 * Reports a difference, and so ends the use of the source. Every result that was given to
 * self_check_note() becomes a miss, locally and in its team cache, and so do the copies that
 * deduplication has made. That includes results from before the last passed check, since a source
 * may be wrong for some shaders only. `failure` is set to `reason`, followed by the number of
 * results that were taken back.
 */
void self_check_fail(struct self_check *check, const char *reason);

/*
 * Ends the use of a source that does not work, but has given no wrong result. The source's earlier
 * results stay in the caches.
 */
void self_check_retire(struct self_check *check, const char *reason);
