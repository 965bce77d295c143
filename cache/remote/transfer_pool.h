/*
 * Threads that run uploads or downloads, each with a back end of its own. They start as they are
 * needed. Call these functions on the loop's thread, where the `done` callbacks run too.
 */
#pragma once

#include "cache/remote/backend.h"
#include "proto/base/list.h"

#include <uv.h>

enum { TRANSFER_POOL_MAX_THREADS = 16 };

struct transfer {
    void (*run)(struct transfer *transfer, struct backend *backend); /* on one of the threads */
    void (*done)(struct transfer *transfer);                         /* also if it never ran */
    uint64_t duration_us;                                            /* of `run` */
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

    uv_mutex_t mutex; /* guards what follows */
    uv_cond_t has_work;
    struct list waiting;
    struct list finished;
    bool is_paused;
};

void transfer_pool_init(struct transfer_pool *pool, uv_loop_t *loop,
                        const struct remote_config *config, size_t max_threads);

/* Cuts running transfers short, drops the rest, and waits for the threads. */
void transfer_pool_close(struct transfer_pool *pool);

/* `done` never runs within this call. */
void transfer_pool_submit(struct transfer_pool *pool, struct transfer *transfer);

/* The same, but ahead of the transfers that are waiting. */
void transfer_pool_submit_first(struct transfer_pool *pool, struct transfer *transfer);

/* While a pool is paused, it starts no transfer. */
void transfer_pool_pause(struct transfer_pool *pool, bool is_paused);

/* Finishes the transfers that have not started, without running them. */
void transfer_pool_drop_waiting(struct transfer_pool *pool);
