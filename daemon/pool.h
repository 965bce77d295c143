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
    struct pool *pool;
    struct worker_user *user; /* null while it is idle or dying */
    struct hash serial;
    struct list idle_link;
    uint64_t task_count;
    uint64_t resident_bytes; /* after its last task */
    unsigned open_handles;
};

struct pool {
    uv_loop_t *loop;
    struct list idle; /* the most recently used first */
    size_t count;     /* of processes that have not been reaped */
};

void pool_init(struct pool *pool, uv_loop_t *loop);

/* An idle worker that has room to compile within `max_memory`, or null. */
struct worker *pool_take(struct pool *pool, const struct worker_kind *kind, uint64_t max_memory,
                         struct worker_user *user);

/* Starts a worker. Returns 0 or an errno value. */
int pool_spawn(struct pool *pool, const struct worker_kind *kind, struct worker_user *user,
               struct worker **worker);

/* Takes back a worker whose task is done. */
void pool_give_back(struct worker *worker);

/* Kills a worker. Its user hears no more of it. */
void pool_kill(struct worker *worker);

/* Kills the idle workers of one kind. */
void pool_retire(struct pool *pool, const struct worker_kind *kind);

/* Kills all idle workers but the `keep` most recently used. */
void pool_trim(struct pool *pool, size_t keep);
