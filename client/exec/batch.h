/* Runs tasks, many at a time over one connection, and hands them back in their order. */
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

/* Every task gets a reply. `width` caps the tasks sent at once; with 0 the daemon's limit rules. */
void batch_run(struct route *route, struct feed *feed, size_t width);

/* The same, for an array. */
void batch_run_all(struct route *route, struct task *tasks, size_t count);
