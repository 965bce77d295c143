/* The team server's routes. It stores bytes under keys, and runs nothing for a caller. */
#pragma once

#include "cache/store.h"
#include "daemon/server/metrics.h"
#include "daemon/server/tokens.h"

#include <microhttpd.h>

/* Embed it in a struct of your own. */
struct routes {
    struct store store;
    struct tokens tokens;
    struct metrics metrics;
    uint64_t started_ms;
    size_t request_count;                      /* under way */
    size_t held_size;                          /* held for those requests */
    void (*on_resumed)(struct routes *routes); /* a connection has more to do */
    /* Closes connections that have stalled, until `held_size` is at most `target`, if it can. */
    void (*on_crowded)(struct routes *routes, size_t target);
};

/* One request. It begins when its headers are in. */
struct exchange;

struct exchange *routes_begin(struct routes *routes, struct MHD_Connection *connection);

/* Called with the headers, with each part of the body, and then with an empty part. */
enum MHD_Result routes_continue(struct exchange *exchange, const char *method, const char *url,
                                struct slice part);

/* The bytes of body that have come, or that are to go. */
size_t routes_transferred(const struct exchange *exchange);

/* Whether it holds memory, and only its caller keeps it from ending. */
bool routes_awaits_caller(const struct exchange *exchange);

/* Its connection is being closed, so its memory no longer counts as held. */
void routes_release(struct exchange *exchange);

void routes_end(struct exchange *exchange);
