/*
 * Decides when jobs run. There is a fixed number of slots for all clients and toolchains, and each
 * running job takes one, so that parallel builds do not overload the machine. The scheduler starts
 * a waiting job of each client in turn, stops jobs that pass a limit, and gives a job that crashed
 * a second try. How a job runs is its executor's business.
 *
 * It keeps one waiting job back for each slot, and sends the others to their overflow executors. A
 * free slot takes back a sent job that is overdue, or the last one sent if no job waits.
 */
#pragma once

#include "daemon/waiting_jobs.h"

#include <uv.h>

struct scheduler {
    size_t limit; /* the number of slots */
    size_t running_count;
    size_t waiting_count;
    size_t sent_count;
    struct waiting_jobs waiting;
    struct list running;
    struct list sent; /* the oldest first */
    uv_timer_t limit_timer;
};

void scheduler_init(struct scheduler *scheduler, uv_loop_t *loop, size_t limit);

/* The scheduler must be idle. */
void scheduler_close(struct scheduler *scheduler);

/* If more jobs are running than a lower limit allows, they are left to finish. */
void scheduler_set_limit(struct scheduler *scheduler, size_t limit);

bool scheduler_is_idle(const struct scheduler *scheduler);

/* For the submitters of jobs. */

/* Queues an idle job. Its on_start may run within this call; its on_done never does. */
void scheduler_submit(struct scheduler *scheduler, struct job *job);

/* Another client waits for the job too. If that client has no job waiting, the job gets its turn.
 */
void job_add_client(struct job *job, uint64_t client_id);

/* A suspended job is not started. If it is running, another job may have its slot. */
void job_set_suspended(struct job *job, bool is_suspended);

/* Stops the job, whatever its state. No callback follows. */
void job_cancel(struct job *job);

/* For executors. After a call that ends a run, the scheduler no longer uses its execution. */

/* Starts waiting jobs until the slots are full, or an executor cannot start the next. */
void scheduler_start_jobs(struct scheduler *scheduler);

/* The waiting job whose turn it is, or null. */
struct job *scheduler_next_job(const struct scheduler *scheduler);

/* Ends a job with its result. */
void job_finish(struct job *job, const struct result *result);

/* Ends a running or waiting job for which there is no result, and logs the cause. */
void job_fail(struct job *job, enum outcome outcome, const char *cause);

/* The job's compiler crashed. It is started again at once; a second crash fails it. */
void job_retry(struct job *job, const char *cause);

/* The overflow executor has no result for a sent job. The job waits again, and goes first. */
void job_give_back(struct job *job);
