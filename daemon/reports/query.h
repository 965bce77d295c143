/*
 * Answers a client's query, such as `stats`, `status` or `gc`, with a report in JSON. A query that
 * needs the database runs on the store's writing thread.
 */
#pragma once

#include "daemon/services.h"

struct pending_query;

/* What a query needs to know of the client that asks. */
struct query_client {
    struct channel *channel;
    const char *preload;
    struct remote *remote; /* or null */
    struct queue *queue;   /* or null */
};

/* Sets `*handle` until the report is sent, which may be within this call, and then clears it. */
void query_start(struct pending_query **handle, struct services *daemon,
                 const struct query_client *client, const struct query *query);

/* The client has gone. Work that it asked for is still done. */
void query_abandon(struct pending_query *pending);
