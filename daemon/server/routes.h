/* The team server's HTTP routes. They store bytes under keys, and run nothing for a caller. */
#pragma once

#include "cache/store.h"
#include "daemon/queue/monitor.h"
#include "daemon/server/metrics.h"
#include "daemon/server/tokens.h"

#include <microhttpd.h>

/* What all requests share. Embed it in a struct of your own, and set the two callbacks. */
struct routes {
    struct store store;
    struct tokens tokens;
    struct metrics metrics;
    struct monitor monitor;
    uint64_t started_ms;
    size_t request_count;                      /* under way */
    size_t buffered_size;                      /* the bytes of their bodies in memory */
    void (*on_resumed)(struct routes *routes); /* a suspended connection can go on */
    /* Closes connections that have stalled, until `buffered_size` is at most `target`, if it can.
     */
    void (*on_memory_short)(struct routes *routes, size_t target);
};

/* One HTTP request with its response. It begins when its headers are in. */
struct http_request;

struct http_request *routes_begin(struct routes *routes, struct MHD_Connection *connection);

/* Called with the headers, with each part of the body, and then with an empty part. */
enum MHD_Result routes_continue(struct http_request *request, const char *method, const char *url,
                                struct slice part);

/* The size of the request's body so far, plus that of the response's. */
size_t routes_transferred(const struct http_request *request);

/* Whether it has a body in memory, and waits only for its peer to send or receive. */
bool routes_waits_for_peer(const struct http_request *request);

/* Takes its bodies out of `buffered_size`, since its connection is about to close. */
void routes_uncount_memory(struct http_request *request);

void routes_end(struct http_request *request);
