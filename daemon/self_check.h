/*
 * Some results do not come from a plain run of the real compiler, but from a faster source that
 * should give the same ones. A self-check guards one such source. It says which of the source's
 * results to compare with the real compiler's, and remembers where the other results were stored.
 * When a comparison finds a difference, those results are taken back out of the caches, and the
 * source is not used again until the daemon exits.
 *
 * A user of a source does this, all on the event loop:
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
    uint32_t gap;      /* about this many results go unchecked next; it doubles with each check */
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
    SOURCE_FORK_SERVER,     /* named by the toolchain's identity */
    SOURCE_RESIDENT_WORKER, /* named by the toolchain's identity */
    /*
     * Deduplication is also named by the toolchain's identity. Its results are copies of results
     * from any source.
     */
    SOURCE_DEDUPLICATION,
    SOURCE_QUEUE_HELPER, /* named by the queue and the helper */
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
    struct buf stored; /* of struct stored_result, oldest first; at least the last 131,072 */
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

/* Returns the self-check of one source, which is made on first use and lasts until the close. */
struct self_check *self_checks_get(struct self_checks *checks, enum result_source source,
                                   const char *name);

/* Remembers a result of the source that was stored without a comparison. */
void self_check_note(struct self_check *check, struct stored_result stored);

/*
 * Reports a difference, and so ends the use of the source. Every result that was noted becomes a
 * miss, locally and in its team cache, and so do the copies that deduplication has made. Results
 * from before the last good check go too, since a source may be wrong for some shaders only.
 * `failure` becomes `reason`, followed by the number of results.
 */
void self_check_fail(struct self_check *check, const char *reason);

/* Ends the use of a source that does not work, but has given no wrong result. Its results stay. */
void self_check_retire(struct self_check *check, const char *reason);
