/*
 * The scheduler decides when jobs run. All clients and toolchains share a fixed number of slots,
 * and each running job takes one, so that parallel builds do not overload the machine. The
 * scheduler starts a waiting job of each client in turn, stops jobs that exceed a limit, and
 * retries a crashed job once. The job's executor decides how the job runs.
 *
 * The scheduler keeps one waiting job for each slot, and sends the other waiting jobs to their
 * overflow executors. When a slot becomes free, the scheduler takes back a sent job that is
 * overdue. If no job is waiting, it takes back the job that was sent last.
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

/* Sets the number of slots. Running jobs are left to finish, even if they exceed the new limit. */
void scheduler_set_limit(struct scheduler *scheduler, size_t limit);

bool scheduler_is_idle(const struct scheduler *scheduler);

/* The following functions are for the submitters of jobs. */

/* Queues an idle job. The job's on_start may be called within this call, but on_done never is. */
void scheduler_submit(struct scheduler *scheduler, struct job *job);

/*
 * Tells the scheduler that the client `client_id` also waits for the job. If that client has no
 * waiting job of its own, the job may move to that client's turn, and so start sooner.
 */
void job_add_client(struct job *job, uint64_t client_id);

/*
 * Suspends or resumes a job. A suspended job is not started, and if it is already running, another
 * job may use its slot.
 */
void job_set_suspended(struct job *job, bool is_suspended);

/* Stops the job, whatever its state. No callback follows. */
void job_cancel(struct job *job);

/*
 * The following functions are for executors. After a call that ends a run, the scheduler no longer
 * uses the job's execution.
 */

/* Starts waiting jobs until the slots are full or an executor cannot start the next job. */
void scheduler_start_jobs(struct scheduler *scheduler);

/* Returns the waiting job whose turn it is, or null. */
struct job *scheduler_next_job(const struct scheduler *scheduler);

/* Ends a job with its result. */
void job_finish(struct job *job, const struct result *result);

/* Ends a running or waiting job for which there is no result, and logs the cause. */
void job_fail(struct job *job, enum outcome outcome, const char *cause);

/*
 * Reports that the job's compiler crashed. The job is restarted at once after its first crash, and
 * fails after its second.
 */
void job_retry(struct job *job, const char *cause);

/*
 * Reports that the overflow executor has no result for a sent job. The job waits again, ahead of
 * its client's other jobs.
 */
void job_give_back(struct job *job);
