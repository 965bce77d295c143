/*
 * Answers a client's query, such as `stats`, `status` or `gc`, with a report in JSON. A query that
 * needs the database runs on the store's writing thread.
 */
#pragma once

#include "daemon/services.h"

struct pending_query;

/* What a query needs to know about the client that sent it. */
struct query_client {
    struct channel *channel;
    enum dedupe_mode dedupe_mode;
    const char *preload;
    struct remote *remote; /* may be null */
    struct queue *queue;   /* may be null */
};

/*
 * Starts to answer a query. `*handle` points to the pending query until the report has been sent,
 * and is then set to null. That may happen within this call.
 */
void query_start(struct pending_query **handle, struct services *daemon,
                 const struct query_client *client, const struct query *query);

/* Call this when the client has gone. The work that the query asked for is still done. */
void query_abandon(struct pending_query *pending);
