/*
 * The queues that clients have named, as the rest of the daemon sees them. Each client's own
 * settings choose its queue. A build without the queue has none.
 */
#pragma once

#include "daemon/executors/executor.h"
#include "daemon/services.h"
#include "proto/message.h"
#include "proto/program/json.h"

#include <uv.h>

struct queue;

struct queues {
    struct services *daemon;
    uv_loop_t *loop;
    struct list all;
    size_t count;
};

void queues_init(struct queues *queues, struct services *daemon, uv_loop_t *loop);

/* No job may be left. Once the loop has ended, call queues_free(). */
void queues_close(struct queues *queues);
void queues_free(struct queues *queues);

/* Starts to connect, unless it has. Null if `config` names none. It lasts until queues_free(). */
struct queue *queues_get(struct queues *queues, const struct queue_config *config);

/* What a compile on a resident toolchain may overflow to, or null. `queue` may be null. */
struct executor *queues_overflow_for(struct queue *queue, const struct job *job);

/* How many requests a client must keep open to feed the helpers; 0 if there is none to feed. */
uint32_t queues_wanted_requests(const struct queue *queue);

/* Embed it in a struct of your own. */
struct queues_waiter {
    void (*on_ready)(struct queues_waiter *waiter);
    struct list link;
};

/* Calls the waiter at once, unless `queue` is connecting: then once it has, or within a second. */
void queues_when_ready(struct queue *queue, struct queues_waiter *waiter);

/* Adds an object for each queue to the array. */
void queues_report(const struct queues *queues, json_t *array);
