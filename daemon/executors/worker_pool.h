/* Worker processes: started when needed, kept while idle, and replaced before they grow. */
#pragma once

#include "daemon/channel.h"
#include "proto/base/list.h"

/* What a worker runs. Workers of equal `serial` can stand in for each other. */
struct worker_kind {
    struct hash serial;
    struct strings arguments;
    const char *variable; /* NAME=VALUE, set on top of the daemon's environment; or null */
};

/* Whoever has taken a worker. Embed it in a struct of your own. */
struct worker_user {
    void (*on_frame)(struct worker_user *user, struct frame frame);
    /* The worker is gone, and no longer the user's. `status` counts when `signal` is 0. */
    void (*on_death)(struct worker_user *user, int status, int signal);
};

struct worker {
    uv_process_t process;
    struct channel channel;
    struct worker_pool *pool;
    struct worker_user *user; /* null while it is idle or dying */
    struct hash serial;
    struct list idle_link;
    uint64_t job_count;
    uint64_t resident_bytes; /* after its last task */
    unsigned open_handles;
};

struct worker_pool {
    uv_loop_t *loop;
    struct list idle; /* the most recently used first */
    size_t count;     /* of processes that have not been reaped */
};

void worker_pool_init(struct worker_pool *pool, uv_loop_t *loop);

/* An idle worker that has room to compile within `max_memory`, or null. */
struct worker *worker_pool_take(struct worker_pool *pool, const struct worker_kind *kind,
                                uint64_t max_memory, struct worker_user *user);

/* Starts a worker. Returns 0 or an errno value. */
int worker_pool_spawn(struct worker_pool *pool, const struct worker_kind *kind,
                      struct worker_user *user, struct worker **worker);

/* Takes back a worker whose task is done. */
void worker_pool_give_back(struct worker *worker);

/* Kills a worker. Its user hears no more of it. */
void worker_pool_kill(struct worker *worker);

/* Kills the idle workers of one kind. */
void worker_pool_retire(struct worker_pool *pool, const struct worker_kind *kind);

/* Kills all idle workers but the `keep` most recently used. */
void worker_pool_trim(struct worker_pool *pool, size_t keep);
