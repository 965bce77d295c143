/*
 * The daemon's life: it serves, then drains, then closes.
 *
 * It drains when it has been idle, when it is asked to, and when its lock is gone. It then
 * accepts nobody, but finishes every upload, and the requests of every client that is running.
 */
#pragma once

#include "proto/platform/handle.h"
#include "proto/program/settings.h"

/* What the daemon takes over. A private daemon has one client, and no folder, socket or lock. */
struct daemon_config {
    const char *folder;
    struct handle socket;
    struct handle lock;
    struct handle client;
    bool is_activated;         /* the socket is systemd's, and outlasts the daemon */
    bool is_replaceable;       /* a client started it, so another can */
    bool stays_when_idle;      /* someone started it by hand, and nothing would start it again */
    bool shares_team_settings; /* its own team cache and queue serve the clients that name none */
};

/* Returns the exit status. */
int lifecycle_run(const struct daemon_config *config, const struct settings *settings);
