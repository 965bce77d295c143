/* The parts of the daemon that a request or a report draws on. */
#pragma once

#include "cache/remote/remote.h"
#include "daemon/reports/stats.h"
#include "daemon/request/content_table.h"
#include "daemon/scheduler.h"
#include "daemon/toolchain/toolchains.h"

struct services {
    const char *folder; /* null for a private daemon, which keeps nothing */
    uint64_t started_ms;
    uint64_t idle_timeout_ms;
    uint64_t max_size;
    bool awaits_settings;
    struct circumstances circumstances; /* the daemon's own */
    struct store store;
    struct stats stats;
    struct scheduler scheduler;
    struct toolchains toolchains;
    struct remotes remotes;
    struct content_table content_table;
    struct table shared_compiles; /* of the compiles that can be joined */
    struct worker_kind builtin;
    struct worker_kind validator;
    struct arena arena;
};

/* Borrows `folder`. */
void services_init(struct services *services, uv_loop_t *loop, const char *folder,
                   const struct settings *settings);

/*
 * The settings were those of the client that started the daemon, perhaps only for a report. They
 * evict nothing, and last only until services_configure().
 */
void services_await_settings(struct services *services);

/* Takes those of the daemon's settings that a client has given. */
void services_configure(struct services *services, const struct hello *hello);

/* No job is left. Once the loop has ended, call services_free(). */
void services_close(struct services *services);
void services_free(struct services *services);
