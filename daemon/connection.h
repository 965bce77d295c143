/*
 * The daemon's end of each client's connection. It decodes the client's messages, passes compile
 * requests to request/pipeline.h and queries to reports/query.h, and notices clients that have gone
 * silent.
 */
#pragma once

#include "daemon/services.h"

/*
 * The set of open connections. Embed it in a struct of your own, and set the members that come
 * before `all`.
 */
struct connections {
    struct services *services;
    struct remote_config default_remote; /* for clients that name no team cache */
    struct queue_config default_queue;   /* for clients that name no queue */
    bool is_replaceable; /* the daemon exits if a client can start a less restricted daemon */
    void (*on_stop_wanted)(struct connections *connections, const char *reason);
    void (*on_closed)(struct connections *connections); /* called after a connection has closed */
    struct list all;
    size_t count;
    uint64_t last_id;
    /*
     * A client that could start a less restricted daemon connected while this daemon was busy. This
     * daemon therefore exits when its last connection closes.
     */
    bool has_met_freer_client;
};

/* Adds a connection for a new client, and takes ownership of `stream`. */
void connections_add(struct connections *connections, uv_loop_t *loop, struct handle stream);

/*
 * Closes the connections that have no open request or query and have been silent for `silence_ms`.
 */
void connections_close_silent(struct connections *connections, uint64_t silence_ms);

/* Detects clients that are stopped or frozen. Call this function four times a second. */
void connections_check_presence(struct connections *connections);

/*
 * Closes the connections of suspended clients (those that do not answer pings). Each such client
 * sends its requests again when it resumes.
 */
void connections_close_suspended(struct connections *connections);

/* Closes all connections, which cancels their requests. */
void connections_close_all(struct connections *connections);
