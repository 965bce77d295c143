/*
 * The daemon serves, then drains, and then closes. It starts to drain when it has been idle for the
 * idle timeout, when it is asked to stop, or when its lock file is gone. A draining daemon accepts
 * no new clients, but finishes every upload and the requests of every client that is not suspended.
 */
#pragma once

#include "proto/platform/handle.h"
#include "proto/program/settings.h"

/*
 * The folder and the handles that the daemon takes over. A private daemon has one client, and no
 * folder, socket or lock.
 */
struct daemon_config {
    const char *folder;
    struct handle socket;
    struct handle lock;
    struct handle client;
    bool is_activated;    /* the socket is systemd's, and outlasts the daemon */
    bool is_replaceable;  /* a client started the daemon, so another client can start a new one */
    bool stays_when_idle; /* the daemon was started by hand, and nothing would restart it */
    bool shares_team_settings; /* clients that name no team cache or queue use the daemon's */
};

/* Runs the daemon until it has drained, and returns the exit status for the process. */
int lifecycle_run(const struct daemon_config *config, const struct settings *settings);
