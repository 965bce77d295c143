/*
 * A pool of threads that run uploads or downloads, each thread with a back end of its own. Threads
 * start when they are needed. Call these functions on the loop's thread, where the `done` callbacks
 * also run.
 */
#pragma once

#include "cache/remote/backend.h"
#include "proto/base/list.h"

#include <uv.h>

enum { TRANSFER_POOL_MAX_THREADS = 16 };

struct transfer {
    /* runs on one of the pool's threads */
    void (*run)(struct transfer *transfer, struct backend *backend);
    void (*done)(struct transfer *transfer); /* runs even if `run` never did */
    uint64_t duration_us;                    /* how long `run` took */
    struct list link;
};

struct transfer_pool {
    const struct remote_config *config;
    size_t max_threads;
    size_t thread_count;
    size_t transfer_count; /* submitted and not yet done */
    uv_thread_t threads[TRANSFER_POOL_MAX_THREADS];
    uv_async_t async;
    atomic_bool is_stopping;

    uv_mutex_t mutex; /* guards the members below */
    uv_cond_t has_work;
    struct list waiting;
    struct list finished;
    bool is_paused;
};

void transfer_pool_init(struct transfer_pool *pool, uv_loop_t *loop,
                        const struct remote_config *config, size_t max_threads);

/* Cuts the running transfers short, drops the waiting ones, and joins the threads. */
void transfer_pool_close(struct transfer_pool *pool);

/* Queues a transfer. Its `done` never runs from within this call. */
void transfer_pool_submit(struct transfer_pool *pool, struct transfer *transfer);

/* Like transfer_pool_submit(), but puts the transfer ahead of those that are waiting. */
void transfer_pool_submit_first(struct transfer_pool *pool, struct transfer *transfer);

/* Pauses or resumes the pool. A paused pool starts no transfer. */
void transfer_pool_pause(struct transfer_pool *pool, bool is_paused);

/* Drops the transfers that have not started. Their `done` is still called, but not their `run`. */
void transfer_pool_drop_waiting(struct transfer_pool *pool);
