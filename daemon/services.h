/*
 * The services are what all of a daemon's connections share, such as the settings, the store and
 * the scheduler. Requests and reports reach each of those parts through this struct.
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
    /*
     * Set by the caller of services_init(), because the queues themselves depend on the services.
     */
    struct queues *queues;
    struct content_table content_table;
    struct dedupe dedupe;
    struct table shared_compiles; /* the compiles that a request can join, by share_key */
    struct arena arena;
};

/* Initializes all services. `folder` is borrowed, and is null for a private daemon. */
void services_init(struct services *daemon, uv_loop_t *loop, const char *folder,
                   const struct settings *settings);

/*
 * Marks the current settings as provisional. This is for a daemon that a client has started,
 * perhaps only to print a report. Until the first call of services_configure(), which replaces
 * these settings, no cache entries are evicted.
 */
void services_await_settings(struct services *daemon);

/* Applies the job count, the cache size and the idle timeout, where the client has given them. */
void services_configure(struct services *daemon, const struct hello *hello);

/*
 * Starts to close the services, which must have no jobs left. Call services_free() once the loop
 * has ended.
 */
void services_close(struct services *daemon);
void services_free(struct services *daemon);
