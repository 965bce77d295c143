/*
 * The interface through which the rest of the daemon uses queues. Each client's settings choose
 * that client's queue, so a daemon may have several. If shaderd is built without hiredis, there are
 * no queues.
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

/* Closes every queue. No job may be left. Once the loop has ended, call queues_free(). */
void queues_close(struct queues *queues);
void queues_free(struct queues *queues);

/*
 * Returns the queue that `config` names, or null if it names none, and starts to connect if
 * necessary. The queue lasts until queues_free().
 */
struct queue *queues_get(struct queues *queues, const struct queue_config *config);

/*
 * Returns the overflow executor for a job, or null if the job cannot be sent. `queue` may be null.
 */
struct executor *queues_overflow_for(struct queue *queue, const struct job *job);

/*
 * Returns how many requests a client must keep open so that the helpers stay busy, or 0 if there is
 * no helper.
 */
uint32_t queues_wanted_requests(const struct queue *queue);

/* A callback for queues_when_ready(). Embed this struct in a struct of your own. */
struct queues_waiter {
    void (*on_ready)(struct queues_waiter *waiter);
    struct list link;
};

/*
 * Calls `waiter->on_ready` at once, unless `queue` is still connecting. In that case the call comes
 * when the queue has connected, or after a second at most.
 */
void queues_when_ready(struct queue *queue, struct queues_waiter *waiter);

/* Adds an object for each queue to the array. */
void queues_report(const struct queues *queues, json_t *array);
