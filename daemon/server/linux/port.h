/* The team server's listening socket. */
#pragma once

#include "proto/base/arena.h"

struct port {
    int fd;
    bool is_loopback;
    const char *name; /* HOST:PORT, with the port that was really bound */
};

/*
 * Binds HOST:PORT without listening yet, or takes the socket that systemd passed. Returns what
 * failed, or null.
 */
const char *port_bind(struct port *port, struct arena *arena, const char *address);
void port_close(struct port *port);
