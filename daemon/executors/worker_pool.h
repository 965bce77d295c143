/*
 * The resident worker processes. Each is started when a job needs it, kept between jobs so that its
 * compiler need not start again, and replaced once it has grown large or old.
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
    uint64_t usual_bytes; /* the memory that a large worker keeps between jobs; otherwise 0 */
};

struct worker {
    uv_process_t process;
    struct channel channel;
    struct worker_pool *pool;
    struct execution execution; /* its job is null while the worker is idle or dying */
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
 * Removes from the idle list and returns a worker of `kind` that has room to compile within
 * `max_memory`. Returns null if there is no such worker.
 */
struct worker *worker_pool_take(struct worker_pool *pool, const struct worker_kind *kind,
                                uint64_t max_memory);

/* Starts a worker. Returns 0 or an errno value. */
int worker_pool_spawn(struct worker_pool *pool, const struct worker_kind *kind,
                      struct worker **worker);

/* Returns a worker to the pool after its job, or kills the worker if it has grown large or old. */
void worker_pool_give_back(struct worker *worker);

/* Kills a worker. No handler is called for it afterwards. */
void worker_pool_kill(struct worker *worker);

/* Kills the idle workers of one kind. */
void worker_pool_retire(struct worker_pool *pool, const struct worker_kind *kind);

/* Kills all idle workers except the `keep` most recently used ones. */
void worker_pool_trim(struct worker_pool *pool, size_t keep);
