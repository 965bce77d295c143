/*
 * Answers a client's query, such as `stats`, `status` or `gc`, with a report in JSON. A query that
 * needs the database runs on the store's writing thread.
 */
#pragma once

#include "daemon/services.h"

struct pending_query;

/* Sets `*handle` until the report is sent, which may be within this call, and then clears it. */
void query_start(struct pending_query **handle, struct services *daemon, struct channel *channel,
                 const struct query *query, const char *preload, struct remote *remote);

/* The client has gone. Work that it asked for is still done. */
void query_abandon(struct pending_query *pending);
