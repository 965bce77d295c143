/*
 * One queue, as a client's daemon uses it: the jobs that the daemon has sent to the queue, and the
 * helpers that the daemon trusts.
 */
#pragma once

#include "daemon/queue/sender.h"
#include "daemon/services.h"

/* What this daemon has learnt about one helper. */
struct known_helper {
    const char *name;
    struct self_check *self_check;
    /* The jobs (struct queue_run) whose results are held until the helper's first check passes. */
    struct list held;
    bool is_being_proven;
};

struct queue {
    struct services *daemon;
    struct arena arena;
    struct slice identity; /* the encoded struct queue_config, by which the queue is found */
    struct redis_login login;
    struct sender sender;
    VEC(struct queue_executor *) executors; /* one for each toolchain */
    VEC(struct known_helper *) known_helpers;
    struct table known_by_name;
    bool is_known; /* the list of helpers has been read since Redis last connected */
    uint64_t error_count;
    size_t check_count;  /* how many helpers' results are being checked by a local compile */
    struct list waiters; /* the struct queues_waiter items that wait for the connection */
    struct list link;
};

/* Adds one to a counter of the queue, and to the matching counter of the daemon. */
void queue_count(struct queue *queue, enum total total);

/*
 * Returns the helper's record, which lasts as long as the queue, or null if there are too many
 * helpers to remember.
 */
struct known_helper *queue_known_helper(struct queue *queue, const char *helper);

/* Returns false once a result of the helper has differed from a local compile. */
bool queue_believes(const struct queue *queue, const char *helper);

/*
 * Stops trusting a helper whose result for `job` differed from a local compile. Names the helper in
 * the log and in the `failures` report, and removes the helper's unchecked results from the caches.
 */
void queue_distrust(struct queue *queue, struct known_helper *known, const struct job *job);
