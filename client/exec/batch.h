/* Runs tasks, many at a time over one connection, and hands each back with its reply. */
#pragma once

#include "client/exec/route.h"

/* Supplies a batch with tasks, and takes them back. Embed the feed in a struct of your own. */
struct feed {
    /* Returns the next task, or null when there are no more. The task may be done already. */
    struct task *(*next)(struct feed *feed);
    /*
     * Runs when a task has its reply. To send the task again, reload its files and set its state to
     * TASK_UNSENT. This member may be null.
     */
    void (*review)(struct feed *feed, struct task *task);
    /* Runs when a task is done. The feed then owns the task again. */
    void (*finish)(struct feed *feed, struct task *task);
};

/*
 * Runs all of the feed's tasks, and hands them back in the order in which the feed gave them.
 * `width` limits how many tasks await a reply at once, and 0 means no limit.
 */
void batch_run(struct route *route, struct feed *feed, size_t width);

/* Works like batch_run(), for an array of tasks. */
void batch_run_all(struct route *route, struct task *tasks, size_t count);

/*
 * A batch that its caller advances with batch_step(). Each step asks the feed for tasks again, even
 * if the feed had none before. The feed gets each task back as soon as that task is done.
 */
struct batch;

struct batch *batch_open(struct route *route, struct feed *feed, size_t width);

/*
 * Sends as many tasks as there is room for, and takes the replies that have come. If `may_wait` is
 * true, the step first waits a short time for a reply.
 */
void batch_step(struct batch *batch, bool may_wait);

/* Stops a task that has not been handed back yet. A later step hands it back as a failure. */
void batch_cancel(struct batch *batch, struct task *task);

/*
 * Makes the batch forget which files it has sent to the daemon. Call this function when a task's
 * files are freed while the batch is open, because the batch identifies files by their addresses.
 */
void batch_forget_files(struct batch *batch);

/* Hands back the remaining tasks as failures, and closes the route if there were any. */
void batch_close(struct batch *batch);
