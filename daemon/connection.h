/* Clients' connections: the daemon's end of the protocol. */
#pragma once

#include "daemon/services.h"

/* Embed it in a struct of your own, and set the members before `all`. */
struct connections {
    struct services *services;
    struct remote_config default_remote; /* for clients that name none */
    bool is_replaceable;                 /* a less restricted client is to start another daemon */
    void (*on_stop_wanted)(struct connections *connections, const char *reason);
    void (*on_closed)(struct connections *connections); /* one of them has */
    struct list all;
    size_t count;
    bool is_outdone; /* a less restricted client came while it was busy */
};

/* Takes `fd`. */
void connections_add(struct connections *connections, uv_loop_t *loop, int fd);

/* Closes those that wait for nothing, and have been silent for `silence_ms`. */
void connections_close_silent(struct connections *connections, uint64_t silence_ms);

/* Call it four times a second. It finds the clients that are stopped or frozen. */
void connections_check_presence(struct connections *connections);

/* Closes those clients' connections. Each asks again once it runs. */
void connections_close_suspended(struct connections *connections);

/* Closes all, and so stops their work. */
void connections_close_all(struct connections *connections);
