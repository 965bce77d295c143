/* Clients' connections: the daemon's end of the protocol. */
#pragma once

#include "daemon/services.h"

/* Embed it in a struct of your own, and set the members before `all`. */
struct connections {
    struct services *services;
    struct remote_config default_remote; /* for clients that name none */
    void (*on_stop_wanted)(struct connections *connections, const char *reason);
    void (*on_closed)(struct connections *connections); /* one of them has */
    struct list all;
    size_t count;
};

/* Takes `fd`. */
void connections_add(struct connections *connections, uv_loop_t *loop, int fd);

/* Closes those that wait for nothing, and have been silent for `silence_ms`. */
void connections_close_silent(struct connections *connections, uint64_t silence_ms);

/* Closes all, and so stops their work. */
void connections_close_all(struct connections *connections);
