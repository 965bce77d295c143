/* Stubs for queues.h, which are used when shaderd is built without hiredis. */
#include "daemon/queue/queues.h"

void queues_init(struct queues *queues, struct services *daemon, uv_loop_t *loop)
{
    *queues = (struct queues){.daemon = daemon, .loop = loop};
}

void queues_close(struct queues *queues)
{
    (void)queues;
}

void queues_free(struct queues *queues)
{
    (void)queues;
}

struct queue *queues_get(struct queues *queues, const struct queue_config *config)
{
    (void)queues, (void)config;
    return NULL;
}

struct executor *queues_overflow_for(struct queue *queue, const struct job *job)
{
    (void)queue, (void)job;
    return NULL;
}

uint32_t queues_wanted_requests(const struct queue *queue)
{
    (void)queue;
    return 0;
}

void queues_when_ready(struct queue *queue, struct queues_waiter *waiter)
{
    (void)queue;
    waiter->on_ready(waiter);
}

void queues_report(const struct queues *queues, json_t *array)
{
    (void)queues, (void)array;
}
