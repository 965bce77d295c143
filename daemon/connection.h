/*
 * The daemon's end of each client's connection. It decodes the client's messages, passes compiles
 * to a pipeline and queries to a report, and notices clients that have gone silent.
 */
#pragma once

#include "daemon/services.h"

/* Embed it in a struct of your own, and set the members before `all`. */
struct connections {
    struct services *services;
    struct remote_config default_remote; /* for clients that name none */
    struct queue_config default_queue;   /* likewise */
    bool is_replaceable; /* it exits for a client that can start a less restricted one */
    void (*on_stop_wanted)(struct connections *connections, const char *reason);
    void (*on_closed)(struct connections *connections); /* a connection has closed */
    struct list all;
    size_t count;
    uint64_t last_id;
    bool has_met_freer_client; /* one came while the daemon was busy, so it exits once idle */
};

/* Takes `stream`. */
void connections_add(struct connections *connections, uv_loop_t *loop, struct handle stream);

/* Closes those that wait for nothing, and have been silent for `silence_ms`. */
void connections_close_silent(struct connections *connections, uint64_t silence_ms);

/* Call it four times a second. It finds the clients that are stopped or frozen. */
void connections_check_presence(struct connections *connections);

/* Closes the connections of stopped clients. Each sends its requests again once it runs. */
void connections_close_suspended(struct connections *connections);

/* Closes all, and so stops their work. */
void connections_close_all(struct connections *connections);
