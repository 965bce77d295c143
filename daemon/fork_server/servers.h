/*
 * The daemon's fork servers: one for each compiler and set of built-in symbol tables. This decides
 * when one starts and ends, which of its results are checked, and when a compiler gets no more.
 */
#pragma once

#include "daemon/reports/stats.h"
#include "daemon/self_check.h"
#include "daemon/toolchain/identity.h"
#include "proto/fork_offer.h"

struct fork_server;

struct fork_servers {
    uv_loop_t *loop;
    struct stats *stats;
    struct self_checks *self_checks; /* one for each compiler, over all of its servers */
    struct list all;                 /* the most recently used first */
    size_t count;
    size_t open_uses;
    uint64_t building_until_ms; /* until then, one more miss shows that a build is under way */
};

/* One compile's use of a server. A zero-filled one is closed. */
struct fork_use {
    struct fork_servers *servers;
    struct fork_server *server;    /* null if none was offered */
    struct self_check *self_check; /* of the compiler's servers; null likewise */
    bool is_check; /* the client was asked to compare the server's result with a plain run's */
};

void fork_servers_init(struct fork_servers *servers, uv_loop_t *loop, struct stats *stats,
                       struct self_checks *self_checks);

/* Ends all servers. No use may be open. */
void fork_servers_close(struct fork_servers *servers);

/* Opens `use` for a request that its client is about to run. The offer lasts until it is closed. */
struct fork_offer fork_servers_offer(struct fork_servers *servers, const struct identity *toolchain,
                                     const struct request *request, struct fork_use *use);

/* Takes the client's report, and whether its compile succeeded. */
void fork_use_close(struct fork_use *use, enum fork_outcome outcome, bool has_succeeded);

/* Ends those that have not been used for `idle_ms`. */
void fork_servers_end_idle(struct fork_servers *servers, uint64_t idle_ms);

/* Why a toolchain that could have servers gets none any more, or null. */
const char *fork_servers_refusal(const struct fork_servers *servers,
                                 const struct identity *toolchain);

/* Adds an object for each running server to `list`. */
void fork_servers_report(const struct fork_servers *servers, json_t *list);
