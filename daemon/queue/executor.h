/*
 * Runs jobs on the helpers that have one particular toolchain. It is the overflow executor for that
 * toolchain's jobs.
 *
 * A run ends with a helper's result only if the compile succeeded, printed no messages, and put no
 * path in its output. In every other case the job goes back to the scheduler, so no helper can fail
 * a build. A helper's first result, and a sample of its later results, are compared with a local
 * compile before they are used.
 */
#pragma once

#include "daemon/queue/queue.h"

struct queue_executor {
    struct executor executor;
    struct queue *queue;
    const char *toolchain; /* the toolchain's identity */
    const char *stream;
    size_t helper_slots; /* the job slots of the helpers that are alive and trusted */
    size_t window; /* how many jobs may be sent and unanswered; enough to keep those slots busy */
    struct list sent; /* the runs that have no answer yet */
    size_t sent_count;
    size_t run_count;       /* all runs, including those whose result waits for a check */
    uint64_t compile_us;    /* a moving average of the helpers' compile times */
    uint64_t turnaround_us; /* a moving average of the time from sending to the answer */
};

/* Returns the toolchain's executor, which lasts as long as the queue. */
struct queue_executor *queue_executor_for(struct queue *queue, const char *toolchain);

/*
 * Recomputes `window` from the roster of live helpers. If no helper is left, gives the sent jobs
 * back to the scheduler.
 */
void queue_executor_update(struct queue_executor *executor);

/* This is the sender's on_answer handler. */
void queue_executor_take_answer(struct delivery *delivery, const struct queue_answer *answer);
