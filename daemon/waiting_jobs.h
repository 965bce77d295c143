/*
 * The jobs that wait for a slot, in the order in which they will start. Jobs that need no slot come
 * first. After those, the clients take turns, one job at a time, so that a single compile does not
 * wait for another client's large build. The cost of each operation is independent of the number of
 * waiting jobs.
 */
#pragma once

#include "daemon/executors/executor.h"
#include "proto/base/table.h"

/* A set of job lists, indexed by key. Each list exists only while it holds a job. */
struct job_groups {
    struct list all;
    struct table by_key;
};

struct waiting_jobs {
    struct list without_slot;
    struct job_groups by_client; /* the client whose turn it is comes first */
    struct job_groups by_overflow;
    uint64_t round; /* counts the calls of waiting_jobs_send() */
};

void waiting_jobs_init(struct waiting_jobs *waiting);

/* Frees the lists, which must hold no jobs. */
void waiting_jobs_close(struct waiting_jobs *waiting);

/*
 * Adds a job, using its `link` and `place` members. A suspended job gets no turn. To change a job's
 * client or to suspend the job, remove the job and add it again.
 */
void waiting_jobs_add(struct waiting_jobs *waiting, struct job *job);
void waiting_jobs_remove(struct waiting_jobs *waiting, struct job *job);

/* Returns the job whose turn it is, or null. */
struct job *waiting_jobs_next(const struct waiting_jobs *waiting);

/* Returns the job that will start in the client's next turn, or null. */
struct job *waiting_jobs_first_of(const struct waiting_jobs *waiting, uint64_t client_id);

/*
 * Moves the job's client to the end of the order of turns. When a job starts, call this before
 * waiting_jobs_remove().
 */
void waiting_jobs_end_turn(struct waiting_jobs *waiting, struct job *job);

/*
 * Calls `send` for each job that has an overflow executor, except for the `kept_count` jobs that
 * are next in line for a local slot. `send` returns true if it has sent the job and removed it.
 * Once an executor has refused a job, that executor is offered no more jobs in this call, unless it
 * refused only that job, which it shows by clearing the job's `overflow`.
 */
void waiting_jobs_send(struct waiting_jobs *waiting, size_t kept_count,
                       bool (*send)(struct job *job));
