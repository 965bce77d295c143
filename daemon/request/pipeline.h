/*
 * Takes each request from its arrival to its reply, through these steps:
 *
 *   1. Wait until the toolchain is identified, and check that the client sees the same files.
 *   2. Look in the local store, then for an identical compile to join, then in the team cache.
 *   3. Look for an equivalent request's result in the same three places (daemon/dedupe/).
 *   4. Compile. If the team cache is slow, this starts early, and the first answer wins.
 *   5. Validate the module, if the request asks for that, and reply.
 */
#pragma once

#include "daemon/request/keyed_request.h"

/* The unanswered requests of one client, and what they need to know of that client. */
struct client_pipelines {
    struct channel *channel;
    struct executor *executor; /* has this client run its compiler */
    const struct process_context *process_context;
    bool is_suspended;            /* it does not answer, as after Ctrl-Z */
    bool has_equivalent_requests; /* one of its requests has waited for an equivalent one */
    struct list all;
    size_t count;
};

void pipelines_init(struct client_pipelines *client, struct channel *channel,
                    struct executor *executor, const struct process_context *process_context);

/* Takes the reference to `keyed`. The reply may be sent within this call. */
void pipelines_start(struct client_pipelines *client, struct keyed_request *keyed);

/* Takes the client's SEEN: which files it has at the toolchain's paths, for the request `id`. */
void pipelines_take_seen(struct client_pipelines *client, uint32_t id, struct hash stamps);

/* Drops the request `id`, unless it has been answered. Its reply is a fault, and is not counted. */
void pipelines_cancel(struct client_pipelines *client, uint32_t id);

/* While a client is suspended, no other client waits for a compiler that it is to run. */
void pipelines_set_suspended(struct client_pipelines *client, bool is_suspended);

/* Drops every pipeline, and stops the work that nobody else waits for. */
void pipelines_close(struct client_pipelines *client);
