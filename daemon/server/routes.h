/*
 * The team server's HTTP routes. They only store and return bytes by key, and never run anything
 * for a client.
 */
#pragma once

#include "cache/store.h"
#include "daemon/queue/monitor.h"
#include "daemon/server/metrics.h"
#include "daemon/server/tokens.h"

#include <microhttpd.h>

/* The state that all requests share. Embed it in a struct of your own, and set both callbacks. */
struct routes {
    struct store store;
    struct tokens tokens;
    struct metrics metrics;
    struct monitor monitor;
    uint64_t started_ms;
    size_t request_count;                      /* the requests that are under way */
    size_t buffered_size;                      /* the bytes that their bodies take in memory */
    void (*on_resumed)(struct routes *routes); /* called when a suspended connection can continue */
    /* Closes stalled connections until `buffered_size` is at most `target`, or none is left. */
    void (*on_memory_short)(struct routes *routes, size_t target);
};

/* One HTTP request and its response. A request begins when its headers have arrived. */
struct http_request;

struct http_request *routes_begin(struct routes *routes, struct MHD_Connection *connection);

/* Call this once for the headers, once for each part of the body, and once with an empty part. */
enum MHD_Result routes_continue(struct http_request *request, const char *method, const char *url,
                                struct slice part);

/* Returns the size of the request's body so far, plus the size of the response's body. */
size_t routes_transferred(const struct http_request *request);

/* Returns whether the request holds a body in memory, and is waiting only for its client. */
bool routes_waits_for_peer(const struct http_request *request);

/* Subtracts the request's bodies from `buffered_size`, because its connection is about to close. */
void routes_uncount_memory(struct http_request *request);

void routes_end(struct http_request *request);
