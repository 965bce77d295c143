/*
 * The jobs that a helper holds. The helper reads each job from a Redis stream, fetches the job's
 * files, compiles the job, and sends an answer.
 */
#pragma once

#include "daemon/executors/worker_executor.h"
#include "daemon/queue/helper_files.h"
#include "daemon/queue/helper_toolchains.h"

/*
 * A helper's jobs, and what runs them. Embed this struct in a struct of your own, and set `name`,
 * `limits`, `on_answered` and `compile_us`.
 */
struct helper_jobs {
    const char *name; /* the helper's name */
    struct limits limits;
    /* Called when a job has been answered, so that there may be room for another. */
    void (*on_answered)(struct helper_jobs *jobs);

    struct session session;
    struct scheduler scheduler;
    struct worker_executor workers;
    struct helper_files files;
    struct list all;
    size_t count;
    uint64_t compile_us; /* a moving average of the compile times */
};

/* Starts a job for each entry of a stream. `entries` is an array of [id, [field, value]]. */
void helper_jobs_take(struct helper_jobs *jobs, const struct served_toolchain *served,
                      const redisReply *entries);

/*
 * Tells Redis that this helper still holds its jobs, and drops the jobs that their clients have
 * withdrawn. `renewal` must be nonzero, and different for each call.
 */
void helper_jobs_renew(struct helper_jobs *jobs, const struct served_toolchain *served,
                       uint64_t renewal);

/* Drops every job. If Redis can be reached, tells each job's client. */
void helper_jobs_abandon(struct helper_jobs *jobs);
