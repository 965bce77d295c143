/* The jobs that a helper holds: each from its entry in a stream, through a compile, to its answer.
 */
#pragma once

#include "daemon/executors/worker_executor.h"
#include "daemon/queue/helper_files.h"
#include "daemon/queue/helper_toolchains.h"

/* Embed it in a struct of your own, and set the first group of members. */
struct helper_jobs {
    const char *name; /* the helper's */
    struct limits limits;
    /* A job has been answered, so there may be room for another. */
    void (*on_answered)(struct helper_jobs *jobs);

    struct session session;
    struct scheduler scheduler;
    struct worker_executor workers;
    struct helper_files files;
    struct list all;
    size_t count;
    uint64_t compile_us; /* of late */
};

/* Takes the entries of a stream, which are an array of [id, [field, value]]. */
void helper_jobs_take(struct helper_jobs *jobs, const struct served_toolchain *served,
                      const redisReply *entries);

/* Shows Redis that the jobs are still in hand, and drops those that their client has withdrawn. */
void helper_jobs_renew(struct helper_jobs *jobs, const struct served_toolchain *served,
                       uint64_t renewal);

/* Drops every job. If Redis can be reached, their clients are told. */
void helper_jobs_abandon(struct helper_jobs *jobs);
