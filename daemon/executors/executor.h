/*
 * The interface between the scheduler, which decides when a job runs, and an executor, which runs
 * it: on a resident worker, for example, or by having a client run its own compiler.
 *
 * The scheduler starts and cancels jobs through `struct executor`. The executor reports the end of
 * a job that it started with job_finish(), job_fail() or job_retry(), from daemon/scheduler.h. All
 * of this happens on the event loop.
 *
 * A job may also have an overflow executor, which runs it on another machine and so needs no slot.
 * An overflow executor ends its runs with job_finish() or job_give_back(). Its start() may return
 * null without any duty to start or fail the job later, and its check_limits() says whether a run
 * is overdue.
 */
#pragma once

#include "proto/base/list.h"
#include "proto/result.h"

struct identity;
struct job;
struct job_group;
struct scheduler;
struct self_check;

/*
 * The operations of an executor. Embed this struct in the struct that holds the executor's state.
 * These functions must not call job_finish() or any other function that ends a job.
 */
struct executor {
    /*
     * Starts the job and returns a record of that run. Returns null if the job cannot start yet.
     * The job then stays first in line, and the executor must later call scheduler_start_jobs() or
     * fail the job.
     */
    struct execution *(*start)(struct executor *executor, struct job *job);
    /* Stops a run and frees its record. The executor reports nothing more about the run. */
    void (*cancel)(struct execution *execution);
    /* Returns a message that names the limit which the run has exceeded, or null. */
    const char *(*check_limits)(struct execution *execution, struct arena *arena);
    /*
     * If set, the compiler runs in one client's environment, and only while that client is running.
     */
    bool depends_on_client;
};

/* One run of a job. An executor embeds it in its own record of that run. */
struct execution {
    struct job *job;
};

enum job_kind {
    JOB_COMPILE,
    JOB_CHECK_INCLUDE_DEPTH, /* preprocess with the builtin toolchain, to find endless includes */
    JOB_VALIDATE,
};

/*
 * A job normally goes IDLE -> WAITING -> RUNNING -> IDLE. A retry goes back from RUNNING to
 * WAITING, and a waiting job that is cancelled or cannot start goes back to IDLE. The state is SENT
 * instead of RUNNING while the overflow executor has the job.
 */
enum job_state { JOB_IDLE, JOB_WAITING, JOB_RUNNING, JOB_SENT };

/* The callbacks through which a job's submitter follows the job. */
struct job_handlers {
    /* Called when an executor has started the job. May be null. */
    void (*on_start)(struct job *job);
    /*
     * Returns the stored optimized module for the front-end output whose hash is `input`, or an
     * empty slice if there is none. May be null.
     */
    struct slice (*on_optimizing)(struct job *job, struct arena *arena, struct hash input);
    /*
     * Called when the job is idle again and may be freed. The result is valid only during the call.
     */
    void (*on_done)(struct job *job, const struct result *result);
};

/* The lists that a waiting job is in. Only daemon/waiting_jobs.c uses this struct. */
struct waiting_place {
    struct job_group *client_group;   /* null unless the job waits for its client's turn */
    struct job_group *overflow_group; /* null unless the job may go to its overflow executor */
    struct list overflow_link;
    /* The last call of waiting_jobs_send(), by its `round`, that kept the job for a local slot. */
    uint64_t kept_in_round;
};

/*
 * A piece of work that needs a CPU core, such as a compile. Embed the job, zero-filled, in a struct
 * of your own.
 */
struct job { /* NOLINT(clang-analyzer-optin.performance.Padding): grouped by who sets them */
    /*
     * Set by the submitter. The data that these members point to must stay valid until the job is
     * idle again.
     */
    const struct job_handlers *handlers;
    struct executor *executor;
    struct executor *overflow; /* may be null; cleared once the job must run locally */
    const struct request *request;
    const struct identity *toolchain; /* the toolchain that compiles the request */
    enum job_kind kind;
    uint64_t client_id;          /* the client in whose turn the job starts */
    uint32_t request_id;         /* the request's number on its client's connection */
    struct slice module;         /* the module that JOB_VALIDATE checks */
    struct strings target_flags; /* the target environment that JOB_VALIDATE checks for */
    bool goes_first;             /* the job starts before its client's other jobs */
    /*
     * The job was requested by a running compiler, which already holds a slot and is waiting for
     * this job.
     */
    bool needs_no_slot;

    /* Set by the executor. */
    uint32_t process_id; /* for reports: the process that runs the job, or 0 if it has none */
    /*
     * The self-check to which the stored result is reported, so that the result can be taken back.
     * Null if the result needs no check, or has been checked.
     */
    struct self_check *self_check;

    /* Set by the overflow executor. */
    bool has_answer; /* the result has arrived and is being checked, so the job is not taken back */

    /* Set by the scheduler. */
    enum job_state state;
    struct scheduler *scheduler;
    struct list link;
    struct waiting_place place;
    struct execution *execution; /* null unless the job is running or sent */
    uint64_t started_us;
    unsigned give_back_count;
    /*
     * The job's client is stopped, as by Ctrl-Z. The job takes no slot, and its time limit does not
     * advance.
     */
    bool is_suspended;
    char first_crash[128]; /* why the job was retried; empty if it was not */
};
