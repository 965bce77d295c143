/* One queue as a client daemon uses it: what it has sent there, and which helpers it believes. */
#pragma once

#include "daemon/queue/sender.h"
#include "daemon/services.h"

/* What this daemon has learnt of one helper. */
struct known_helper {
    const char *name;
    struct self_check *self_check;
    struct list held; /* of the runs whose results wait for the helper's first check */
    bool is_being_proven;
};

struct queue {
    struct services *daemon;
    struct arena arena;
    struct slice identity; /* the encoded config */
    struct redis_login login;
    struct sender sender;
    VEC(struct queue_executor *) executors; /* one for each toolchain */
    VEC(struct known_helper *) known_helpers;
    struct table known_by_name;
    bool is_known; /* the roster has been read on the present connection */
    uint64_t error_count;
    size_t check_count;  /* of results that are being compiled again */
    struct list waiters; /* of struct queues_waiter */
    struct list link;
};

/* Adds one to the queue's count, and to the daemon's. */
void queue_count(struct queue *queue, enum total total);

/* It lasts as long as the queue. Null if there are too many helpers to remember. */
struct known_helper *queue_known_helper(struct queue *queue, const char *helper);

/* Returns false once a result of the helper has differed from a local compile. */
bool queue_believes(const struct queue *queue, const char *helper);

/* Names the helper in the log and the failures, and takes its earlier results out of the caches. */
void queue_distrust(struct queue *queue, struct known_helper *known, const struct job *job);
