/*
 * Runs jobs on resident workers: sends each job to a worker of the right kind, and turns the
 * worker's answer, or its death, into the job's result. While the system refuses to start a worker,
 * it tries again at growing intervals.
 */
#pragma once

#include "daemon/executors/worker_pool.h"
#include "daemon/scheduler.h"
#include "proto/platform/backoff.h"

struct worker_executor {
    struct executor executor;
    struct scheduler *scheduler;
    struct worker_pool pool;
    struct worker_kind builtin;
    struct worker_kind validator;
    uv_timer_t backoff_timer; /* no worker is started while this timer is active */
    struct backoff backoff;
    int spawn_error;
    uint64_t machine_bytes; /* the memory of the machine, or of the daemon's control group */
};

/* Borrows the scheduler and the arena. */
void worker_executor_init(struct worker_executor *workers, uv_loop_t *loop,
                          struct scheduler *scheduler, struct arena *arena);

/* Ends the idle workers. The executor must have no jobs left. */
void worker_executor_close(struct worker_executor *workers);

/*
 * Returns how many workers of one kind may compile at once, if each keeps `worker_bytes` of memory.
 * If `worker_bytes` is 0, there is no limit.
 */
size_t worker_executor_busy_limit(uint64_t machine_bytes, uint64_t worker_bytes);
