/*
 * Accepts clients. Out of descriptors, libuv would accept and drop them; here they wait in the
 * socket's backlog instead.
 */
#pragma once

#include "proto/platform/handle.h"

#include <uv.h>

struct listener {
    struct listener_state *state; /* the system's part; null once closed */
    size_t room;                  /* for more connections */
    void (*on_client)(struct listener *listener, struct handle stream);
};

/* Takes `socket`, which may be closed for a listener that accepts nobody. */
void listener_init(struct listener *listener, uv_loop_t *loop, struct handle socket,
                   void (*on_client)(struct listener *listener, struct handle stream));

/* A connection has closed. */
void listener_give_back(struct listener *listener);

/* Tries again after a shortage of descriptors. */
void listener_resume(struct listener *listener);

/* Takes `socket`, and accepts on it from now on. False if it cannot be used. */
bool listener_replace(struct listener *listener, struct handle socket);

/* May be called more than once. */
void listener_close(struct listener *listener);
