/*
 * Runs jobs in turn, under one limit for all clients and toolchains. It enforces each job's
 * limits, retries a crash once on a fresh worker, and backs off when no worker can be started.
 */
#pragma once

#include "daemon/executors/worker_pool.h"
#include "proto/result.h"

/*
 * IDLE -> WAITING -> RUNNING -> IDLE. A crash goes back from RUNNING to WAITING, and a job that
 * is cancelled or cannot start goes from WAITING to IDLE.
 */
enum job_state { JOB_IDLE, JOB_WAITING, JOB_RUNNING };

struct job;

struct job_handlers {
    /* Appends the task for a worker. With null `task`, tells the client to run it. */
    void (*on_start)(struct job *job, struct buf *task);
    /* The optimized module for that front-end output, or nothing. May be null. */
    struct slice (*on_optimizing)(struct job *job, struct arena *arena, struct hash input);
    /* The job is idle again, and may be freed. The result lasts for the call. */
    void (*on_done)(struct job *job, const struct result *result);
};

/* Embed it in a struct of your own, zero-filled, and set the first group of members. */
struct job {
    const struct job_handlers *handlers;
    const struct worker_kind *kind; /* null if the client runs the compiler */
    const struct request *request;  /* for its limits, and for reports */
    bool goes_first;
    bool needs_no_slot; /* its caller's caller holds one, and waits for it */

    enum job_state state;
    struct scheduler *scheduler;
    struct list link;
    struct worker_user user;
    struct worker *worker;
    uint64_t started_us;
    uint32_t worker_pid;
    bool is_suspended;     /* its client is stopped, as by Ctrl-Z: it takes no slot, and no time */
    char first_crash[128]; /* empty unless it had to be retried */
};

struct scheduler {
    struct worker_pool pool;
    size_t limit;
    size_t running_count;
    size_t waiting_count;
    struct list waiting;
    struct list running;
    uv_timer_t limit_timer;
    uv_timer_t backoff_timer;
    uint64_t backoff_ms;
    int spawn_error;
};

void scheduler_init(struct scheduler *scheduler, uv_loop_t *loop, size_t limit);

/* No job is left. */
void scheduler_close(struct scheduler *scheduler);

void scheduler_set_limit(struct scheduler *scheduler, size_t limit);
bool scheduler_is_idle(const struct scheduler *scheduler);

/* on_start may run within this call; on_done never does. */
void scheduler_submit(struct scheduler *scheduler, struct job *job);

/* Ends a running job with the result that its client sent. */
void job_finish(struct job *job, const struct result *result);

/* For a job that its client is to run. */
void job_set_suspended(struct job *job, bool is_suspended);

/* Stops the job, whatever its state. No callback follows. */
void job_cancel(struct job *job);
