/*
 * Runs jobs by having the client that asked for them run its own compiler, for toolchains that no
 * worker can load. The daemon sends RUN when a slot is free, and the client answers with RAN.
 * RUN may offer the client a fork server, which runs that compiler without its start-up cost.
 */
#pragma once

#include "daemon/channel.h"
#include "daemon/executors/executor.h"
#include "daemon/fork_server/servers.h"

/* Each connection has one client executor. Cancel the executor's jobs before freeing it. */
struct client_executor {
    struct executor executor;
    struct channel *channel;
    struct fork_servers *fork_servers;
    struct list runs;
};

void client_executor_init(struct client_executor *client, struct channel *channel,
                          struct fork_servers *fork_servers);

/*
 * Finishes the job that a RAN message reports on, if that job is still running. Returns false if
 * the message is malformed.
 */
bool client_executor_take_ran(struct client_executor *client, struct slice payload);
