/* A session of the C API: its settings, its toolchains, and the batch that runs its jobs. */
#pragma once

#include "client/exec/batch.h"
#include "client/exec/setups.h"
#include "shaderd.h"

struct shaderd_session {
    struct setup setup; /* the route's setup; each task uses one from `setups` */
    struct setups setups;
    struct route route;
    bool is_chosen;
    struct copy_watch *copy_watch; /* detects a fork; the child must not use the connection */
    struct batch *batch;           /* null unless some jobs are unfinished */
    size_t unfinished_count;
    struct feed feed;
    struct list queued; /* the jobs that the batch has not yet taken */
};
