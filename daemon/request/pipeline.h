/*
 * Takes each request from its arrival to its reply, through these steps:
 *
 *   1. Wait until the toolchain is identified, and check that the client sees the same
 *      toolchain files as the daemon.
 *   2. Look in the local store, then for an identical compile to join, then in the team cache.
 *   3. Look for an equivalent request's result in the same three places (daemon/dedupe/).
 *   4. Compile. If the team cache is slow, the compile starts during the look-up, and the
 *      first result is used.
 *   5. Validate the module, if the request asks for that, and reply.
 */
#pragma once

#include "daemon/request/keyed_request.h"

/* The unanswered requests of one client, and what those requests need to know about the client. */
struct client_pipelines {
    struct channel *channel;
    struct executor *executor; /* makes this client run its own compiler */
    const struct process_context *process_context;
    bool is_suspended;            /* the client does not answer, as after Ctrl-Z */
    bool has_equivalent_requests; /* a request has waited for an equivalent request */
    struct list all;
    size_t count;
};

void pipelines_init(struct client_pipelines *client, struct channel *channel,
                    struct executor *executor, const struct process_context *process_context);

/*
 * Starts a request, and takes over the caller's reference to `keyed`. The reply may be sent within
 * this call.
 */
void pipelines_start(struct client_pipelines *client, struct keyed_request *keyed);

/*
 * Handles a SEEN message, the client's reply to LOOK, for the request `id`. `stamps` is a hash of
 * the inodes, sizes and times of the files that the client sees at the toolchain's paths.
 */
void pipelines_take_seen(struct client_pipelines *client, uint32_t id, struct hash stamps);

/*
 * Cancels the request `id`, unless it has been answered. The client gets a fault as the reply, and
 * the statistics do not count the request.
 */
void pipelines_cancel(struct client_pipelines *client, uint32_t id);

/*
 * Marks the client as suspended or running. Other clients stop waiting for the compiles that a
 * suspended client has to run.
 */
void pipelines_set_suspended(struct client_pipelines *client, bool is_suspended);

/* Cancels all of the client's requests, and stops the work that no other client waits for. */
void pipelines_close(struct client_pipelines *client);
