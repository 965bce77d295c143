/*
 * The daemon has one fork server for each compiler and set of built-in symbol tables. This module
 * decides when a server starts and ends, which of its results are checked, and when a compiler may
 * no longer use fork servers.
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
    /* Has one self-check for each compiler, shared by its servers. */
    struct self_checks *self_checks;
    struct list all; /* the most recently used first */
    size_t count;
    size_t open_uses;
    /* Until this time, a miss counts as part of a running build and may start a server. */
    uint64_t building_until_ms;
};

/* One compile's use of a fork server. A zero-filled struct counts as already closed. */
struct fork_use {
    struct fork_servers *servers;
    struct fork_server *server;    /* null if no server was offered */
    struct self_check *self_check; /* the compiler's self-check; null if no server was offered */
    bool is_check; /* the client was asked to compare the server's result with a plain run's */
};

void fork_servers_init(struct fork_servers *servers, uv_loop_t *loop, struct stats *stats,
                       struct self_checks *self_checks);

/* Ends all servers. Every fork_use must have been closed. */
void fork_servers_close(struct fork_servers *servers);

/*
 * Opens `use` for a request that its client is about to run, and returns the server to offer that
 * client, if any. The offer is valid until `use` is closed.
 */
struct fork_offer fork_servers_offer(struct fork_servers *servers, const struct identity *toolchain,
                                     const struct request *request, struct fork_use *use);

/* Closes `use`, given the outcome that the client reported and whether its compile succeeded. */
void fork_use_close(struct fork_use *use, enum fork_outcome outcome, bool has_succeeded);

/* Ends the servers that have not been used for `idle_ms`. */
void fork_servers_end_idle(struct fork_servers *servers, uint64_t idle_ms);

/* Returns why a toolchain that supports fork servers may no longer use them, or null. */
const char *fork_servers_refusal(const struct fork_servers *servers,
                                 const struct identity *toolchain);

/* Adds an object for each running server to `list`. */
void fork_servers_report(const struct fork_servers *servers, json_t *list);
