/*
 * The listener accepts clients. libuv's own listener accepts and then drops clients when the
 * process runs out of descriptors, whereas this one leaves them waiting in the socket's backlog.
 */
#pragma once

#include "proto/platform/handle.h"

#include <uv.h>

struct listener {
    struct listener_state *state; /* system-specific; null once the listener is closed */
    size_t room;                  /* how many more connections may be accepted */
    void (*on_client)(struct listener *listener, struct handle stream);
};

/*
 * Starts accepting clients, and takes ownership of `socket`. If `socket` is a closed handle, the
 * listener accepts no clients.
 */
void listener_init(struct listener *listener, uv_loop_t *loop, struct handle socket,
                   void (*on_client)(struct listener *listener, struct handle stream));

/* Tells the listener that a connection has closed, which makes room for another. */
void listener_give_back(struct listener *listener);

/* Resumes accepting clients after a shortage of descriptors. */
void listener_resume(struct listener *listener);

/*
 * Takes ownership of `socket`, and accepts clients on it in place of the old socket. Returns false
 * if the new socket cannot be used.
 */
bool listener_replace(struct listener *listener, struct handle socket);

/* Stops accepting clients. This function may be called more than once. */
void listener_close(struct listener *listener);
