/*
 * Reaches a daemon, and starts it if need be.
 *
 * Machines that share a cache folder see each other's locks, but cannot use each other's sockets or
 * databases. A machine that finds the folder locked by another machine uses its subfolder
 * "machine-2", or the next one that is free. The subfolder's name holds no host name, because a
 * container gets a new host name at each start.
 */
#pragma once

#include "client/exec/setup.h"
#include "proto/platform/handle.h"

struct reached_daemon {
    int error; /* an errno value, or 0 if there is a connection */
    struct handle stream;
    /*
     * Which folder the daemon uses: 1 for the cache folder itself, and N for its subfolder
     * "machine-N". It is 0 for a private daemon, which uses none.
     */
    unsigned machine;
    bool has_started; /* this call started the daemon */
};

struct reached_daemon reach_daemon_running(const struct setup *setup);
struct reached_daemon reach_daemon_shared(const struct setup *setup);
struct reached_daemon reach_daemon_private(const struct setup *setup);

/*
 * Returns whether the daemon for the cache in `folder` has a recent heartbeat. `machine` is as in
 * struct reached_daemon.
 */
bool reach_daemon_is_alive(const char *folder, unsigned machine);
