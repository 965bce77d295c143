/*
 * What all of a daemon's connections share: its settings, the store, the scheduler and so on.
 * Requests and reports reach each of those parts from here.
 */
#pragma once

#include "cache/remote/remote.h"
#include "daemon/dedupe/state.h"
#include "daemon/executors/worker_executor.h"
#include "daemon/fork_server/servers.h"
#include "daemon/reports/stats.h"
#include "daemon/request/checked_worker.h"
#include "daemon/request/content_table.h"
#include "daemon/self_check.h"
#include "daemon/toolchain/toolchains.h"

struct queues;

struct services {
    const char *folder; /* null for a private daemon, which keeps nothing */
    uint64_t started_ms;
    uint64_t idle_timeout_ms;
    uint64_t max_size;
    bool awaits_settings;                   /* see services_await_settings() */
    struct process_context process_context; /* the daemon's own */
    struct store store;
    struct stats stats;
    struct self_checks self_checks;
    struct scheduler scheduler;
    struct worker_executor workers;
    struct checked_workers checked_workers;
    struct fork_servers fork_servers;
    struct toolchains toolchains;
    struct remotes remotes;
    struct queues *queues; /* they use the services, so whoever owns both sets this */
    struct content_table content_table;
    struct dedupe dedupe;
    struct table shared_compiles; /* the compiles that a request can join, by share_key */
    struct arena arena;
};

/* Borrows `folder`. */
void services_init(struct services *daemon, uv_loop_t *loop, const char *folder,
                   const struct settings *settings);

/*
 * For a daemon that a client has started, perhaps only to print a report. That client's settings
 * evict nothing, and last only until the first services_configure().
 */
void services_await_settings(struct services *daemon);

/* Takes those of the daemon's settings that a client has given. */
void services_configure(struct services *daemon, const struct hello *hello);

/* No job may be left. Once the loop has ended, call services_free(). */
void services_close(struct services *daemon);
void services_free(struct services *daemon);
