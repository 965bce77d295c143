/*
 * The path of one request, from its arrival to its reply:
 *
 *   toolchain -> the client's view of it -> store -> team cache -> compile -> validation -> reply
 *
 * A hit skips to validation. The team cache and the compile may race, and the first answer wins.
 */
#pragma once

#include "daemon/request/keyed_request.h"

/* A client, as its pipelines see it. */
struct caller {
    struct channel *channel;
    const struct circumstances *circumstances;
    bool is_suspended; /* it does not answer, as after Ctrl-Z */
    struct list pipelines;
    size_t pipeline_count;
};

void caller_init(struct caller *caller, struct channel *channel,
                 const struct circumstances *circumstances);

/* Takes the reference to `order`. The reply may be sent within this call. */
void caller_request(struct caller *caller, uint32_t id, struct keyed_request *keyed);

/* The client has run the compiler for the request `id`. */
void caller_ran(struct caller *caller, uint32_t id, const struct result *result);

/* The client has looked at the toolchain's files for the request `id`. */
void caller_saw(struct caller *caller, uint32_t id, struct hash stamps);

/* While a client is suspended, the compilers that it is to run hold up no other. */
void caller_suspend(struct caller *caller);
void caller_resume(struct caller *caller);

/* Drops every pipeline, and stops the work that nobody else waits for. */
void caller_close(struct caller *caller);
