/* Runs tasks, many at a time over one connection, and hands each back with its reply. */
#pragma once

#include "client/exec/route.h"

/* Embed it in a struct of your own. */
struct feed {
    /* The next task, or null when there are no more. It may be done already. */
    struct task *(*next)(struct feed *feed);
    /* A task has its reply. To ask again, load it again and mark it unsent. May be null. */
    void (*review)(struct feed *feed, struct task *task);
    /* The task is done, and is the feed's again. */
    void (*finish)(struct feed *feed, struct task *task);
};

/* Hands all tasks back in their order. `width` caps those sent at once; 0 means no cap. */
void batch_run(struct route *route, struct feed *feed, size_t width);

/* The same, for an array. */
void batch_run_all(struct route *route, struct task *tasks, size_t count);

/*
 * A batch that its owner drives step by step. Its feed may have more tasks at any step, and gets
 * each back as soon as it is done.
 */
struct batch;

struct batch *batch_open(struct route *route, struct feed *feed, size_t width);

/*
 * Sends what it can, and takes the replies that have come. With `may_wait`, it first waits a while
 * for one.
 */
void batch_step(struct batch *batch, bool may_wait);

/* Stops a task that the feed has not had back. A later step hands it back, as a failure. */
void batch_cancel(struct batch *batch, struct task *task);

/* Call it when a task's files are freed while the batch is open: it knows them by address. */
void batch_forget_files(struct batch *batch);

/* Hands back the remaining tasks as failures, and closes the route if there were any. */
void batch_close(struct batch *batch);
