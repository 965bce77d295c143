/*
 * Threads that run transfers, each on a connection of its own. They start as they are needed.
 * All calls and the `done` callbacks are on the loop.
 */
#pragma once

#include "cache/remote/backend.h"
#include "proto/base/list.h"

#include <uv.h>

enum { LANE_MAX_THREADS = 16 };

struct errand {
    void (*run)(struct errand *errand, struct backend *backend); /* on a thread */
    void (*done)(struct errand *errand);                         /* also if it never ran */
    struct list link;
};

struct lane {
    const struct remote_config *config;
    size_t max_threads;
    size_t thread_count;
    size_t errand_count; /* given and not yet done */
    uv_thread_t threads[LANE_MAX_THREADS];
    uv_async_t async;
    atomic_bool is_stopping;

    uv_mutex_t mutex; /* guards what follows */
    uv_cond_t has_work;
    struct list waiting;
    struct list finished;
    bool is_paused;
};

void lane_init(struct lane *lane, uv_loop_t *loop, const struct remote_config *config,
               size_t max_threads);

/* Cuts running errands short, drops the rest, and waits for the threads. */
void lane_close(struct lane *lane);

/* `done` never runs within this call. */
void lane_submit(struct lane *lane, struct errand *errand);

/* While a lane is paused, it starts no errand. */
void lane_pause(struct lane *lane, bool is_paused);

/* Finishes the errands that have not started, without running them. */
void lane_drop_waiting(struct lane *lane);
