/* Answers a client's query with a report in JSON. */
#pragma once

#include "daemon/services.h"

struct open_query;

/*
 * Sets `*slot` to the inquiry, and back to null once the report is sent, which may be within this
 * call.
 */
void query_start(struct open_query **slot, struct services *services, struct channel *channel,
                 const struct query *query, const char *preload);

/* The client has gone. Work that it asked for is still done. */
void query_abandon(struct open_query *open_query);
