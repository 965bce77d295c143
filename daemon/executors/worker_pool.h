/*
 * The resident worker processes. A worker is started when a job needs one, and is kept between jobs
 * so that its compiler need not start again. It is replaced once it uses too much memory or has run
 * too many jobs.
 */
#pragma once

#include "daemon/channel.h"
#include "daemon/executors/executor.h"
#include "proto/platform/process.h"

/* Describes how to start a worker. Workers with the same `serial` are interchangeable. */
struct worker_kind {
    struct hash serial;
    struct strings arguments;
    const char *variable; /* NAME=VALUE, set on top of the daemon's environment; or null */
    /*
     * The memory that such a worker normally keeps between jobs, or 0 if that is too little to
     * matter.
     */
    uint64_t usual_bytes;
};

struct worker {
    uv_process_t process;
    struct channel channel;
    struct worker_pool *pool;
    /* `execution.job` is null while the worker is idle or being killed. */
    struct execution execution;
    struct hash serial;
    struct list idle_link;
    uint64_t job_count;
    uint64_t usual_bytes;    /* copied from the worker's kind */
    uint64_t resident_bytes; /* measured after the worker's last job */
    unsigned open_handles;
};

/* These handlers are called only for a worker that has a job. */
struct worker_handlers {
    void (*on_frame)(struct worker *worker, struct frame frame);
    /* Called when the job's worker process has ended. */
    void (*on_death)(struct worker_pool *pool, struct job *job, struct process_end end);
};

struct worker_pool {
    uv_loop_t *loop;
    const struct worker_handlers *handlers;
    struct list idle; /* the most recently used first */
    size_t count;     /* the number of processes that have not been reaped */
};

void worker_pool_init(struct worker_pool *pool, uv_loop_t *loop,
                      const struct worker_handlers *handlers);

/*
 * Takes an idle worker of `kind` out of the idle list, and returns it. The worker must be using at
 * most half of `max_memory`. Returns null if there is no such worker.
 */
struct worker *worker_pool_take(struct worker_pool *pool, const struct worker_kind *kind,
                                uint64_t max_memory);

/* Starts a worker. Returns 0 or an errno value. */
int worker_pool_spawn(struct worker_pool *pool, const struct worker_kind *kind,
                      struct worker **worker);

/*
 * Returns a worker to the pool after its job, or kills the worker if it uses too much memory or has
 * run too many jobs.
 */
void worker_pool_give_back(struct worker *worker);

/* Kills a worker. No handler is called for it afterwards. */
void worker_pool_kill(struct worker *worker);

/* Kills the idle workers of one kind. */
void worker_pool_retire(struct worker_pool *pool, const struct worker_kind *kind);

/* Kills all idle workers except the `keep` most recently used ones. */
void worker_pool_trim(struct worker_pool *pool, size_t keep);
