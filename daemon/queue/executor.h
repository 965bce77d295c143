/*
 * Runs jobs on the helpers that have one toolchain. It is the overflow executor of those jobs.
 *
 * A run ends with a helper's result only if that is a silent success that shows no path. Anything
 * else gives the job back to the scheduler, so no helper can fail a build. A helper's first result,
 * and a sample of the rest, are compiled again locally before they are used.
 */
#pragma once

#include "daemon/queue/queue.h"

struct queue_executor {
    struct executor executor;
    struct queue *queue;
    const char *toolchain; /* its identity */
    const char *stream;
    size_t helper_slots; /* of the helpers that are alive and not distrusted */
    size_t window;       /* how many jobs keep those busy */
    struct list sent;    /* of the runs that have no answer yet */
    size_t sent_count;
    size_t run_count;       /* with those whose result waits for a check */
    uint64_t compile_us;    /* of late, on helpers */
    uint64_t turnaround_us; /* of late, from sending to the answer */
};

/* It lasts as long as the queue. */
struct queue_executor *queue_executor_for(struct queue *queue, const char *toolchain);

/* Works out the window from the roster. If no helper is left, gives the jobs back. */
void queue_executor_update(struct queue_executor *executor);

/* The sender's on_answer. */
void queue_executor_take_answer(struct delivery *delivery, const struct queue_answer *answer);
